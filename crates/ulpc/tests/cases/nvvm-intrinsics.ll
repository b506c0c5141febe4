; RUN: ulpc compile %s -o - --emit ptx --target sm_90 | FileCheck %s --check-prefix NVIDIA
; RUN: ulpc compile %s -o - --emit ptx --target sm_90 --reproducible | not grep approx
; RUN: ulpc compile %s -o - --emit s --target x86-64-v3 | FileCheck %s --check-prefix CPU

; NVIDIA: div.approx.f32
; CPU: vdivss
define float @by_name(float %a, float %b) {
  %y = call float @llvm.nvvm.div.approx.f(float %a, float %b)
  ret float %y
}

; NVIDIA: sqrt.rn.f32
; CPU: vsqrtss
define float @unspecified(float %a) {
  %y = call float @llvm.nvvm.sqrt.f(float %a)
  ret float %y
}

; NVIDIA: ld.param.b32 [[HIGH:%r[0-9]+]], [pair_param_0]
; NVIDIA: cvt.rz.relu.f16x2.f32 %r{{[0-9]+}}, [[HIGH]],
define <2 x half> @pair(float %high, float %low) {
  %y = call <2 x half> @llvm.nvvm.ff2f16x2.rz.relu(float %high, float %low)
  ret <2 x half> %y
}
