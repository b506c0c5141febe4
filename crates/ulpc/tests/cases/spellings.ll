; RUN: ulpc compile %s -o out.ll -O0 --report | FileCheck %s
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=fpbuiltin < out.ll
; RUN: ulpc compile %s -o out.so
; RUN: llvm-nm --dynamic --undefined-only out.so | not grep -E '_Z|__nv_sinf|__ocml|spirv|ulpc'

declare float @llvm.fpbuiltin.sin(float)
declare <3 x float> @llvm.fpbuiltin.cos.v3f32(<3 x float>)
declare float @erff(float)
declare <4 x float> @_Z3logDv4_f(<4 x float>)
declare float @_Z15__spirv_ocl_expf(float)
declare float @__ocml_tanh_f32(float)
declare float @__nv_fast_sinf(float)
declare float @expf(float)
declare i32 @__gxx_personality_v0(...)

define internal float @__nv_sinf(float %x) {
  %y = call float @llvm.cos.f32(float %x)
  ret float %y
}

define float @logf(float %x) noinline {
  ret float %x
}

; CHECK:      kernels sin f32 1 ULP sin.f32.high
; CHECK-NEXT: kernels cos 3 x f32 1 ULP cos.f32.high
; CHECK-NEXT: kernels erf f32 1 ULP erf.f32.high
; CHECK-NEXT: kernels log 4 x f32 1 ULP log.f32.high
; CHECK-NEXT: kernels exp f32 1 ULP exp.f32.high
; CHECK-NEXT: kernels tanh f32 1 ULP tanh.f32.high
; CHECK-NEXT: kernels sin f32 1 ULP sin.f32.high
; CHECK-NEXT: kernels exp f32 1 ULP exp.f32.high
define float @kernels(float %x, ptr %p) personality ptr @__gxx_personality_v0 {
  %three = load <3 x float>, ptr %p
  %four = load <4 x float>, ptr %p
  %a = call fast float @llvm.fpbuiltin.sin(float %x)
  %b = call <3 x float> @llvm.fpbuiltin.cos.v3f32(<3 x float> %three)
  %c = call float @erff(float %a)
  %d = call <4 x float> @_Z3logDv4_f(<4 x float> %four)
  %e = call float @_Z15__spirv_ocl_expf(float %c)
  %f = call float @__ocml_tanh_f32(float %e)
  %g = call float @__nv_sinf(float %f)
  store volatile <3 x float> %b, ptr %p
  store volatile <4 x float> %d, ptr %p
  %h = invoke float @expf(float %g) to label %done unwind label %failed
done:
  ret float %h
failed:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

; CHECK-NOT: left_alone
; IR-LABEL: @left_alone
; IR: call float @logf
; IR: call float @expf
; IR: call float @__nv_fast_sinf
define float @left_alone(float %x) {
  %own = call float @logf(float %x)
  %not_builtin = call float @expf(float %own) nobuiltin
  %approximate = call float @__nv_fast_sinf(float %not_builtin)
  ret float %approximate
}
