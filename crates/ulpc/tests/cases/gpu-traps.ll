; What LLVM's GPU back ends and the vendors' libraries do unasked, ulpc must not.
; RUN: ulpc compile %s -o - --emit ptx --target sm_80 --math-lib libdevice | FileCheck %s --check-prefix=PTX
; RUN: ulpc compile %s -o - --emit s --target gfx942 --math-lib ocml | FileCheck %s --check-prefix=AMD
; RUN: ulpc compile %s -o low.ll --target sm_80 --math-lib libdevice --lower-only
; RUN: FileCheck %s --check-prefix=LOW < low.ll

declare float @__nv_sqrtf(float)

; LOW-DAG: declare float @__nv_exp2f(
; LOW-DAG: !"nvvm-reflect-prec-sqrt", i32 1
; LOW-DAG: !"nvvm-reflect-ftz", i32 0

; AMD-LABEL: sine:
; AMD-NOT: v_sin_f32
; AMD-NOT: v_cos_f32
; AMD: .Lfunc_end
define { float, float } @sine(float %x) "fp-max-error"="1" {
  %y = call afn float @llvm.sin.f32(float %x)
  %both = call { float, float } @llvm.sincos.f32(float %y)
  ret { float, float } %both
}

define float @power(float %x) {
  %y = call float @llvm.exp2.f32(float %x)
  ret float %y
}

; PTX-LABEL: .func {{.*}} root(
; PTX: sqrt.rn.f32
define float @root(float %x) {
  %y = call float @__nv_sqrtf(float %x)
  ret float %y
}

; A stated bound outweighs fast-math flags.
; PTX-LABEL: .func {{.*}} quotient(
; PTX: div.rn.f32
define float @quotient(float %x, float %y) "fp-max-error"="div=correct" {
  %z = fdiv fast float %x, %y
  ret float %z
}

; PTX-LABEL: .func {{.*}} upward(
; PTX: add.rp.f32
; AMD-LABEL: upward:
; AMD: v_cmp_{{lt|gt}}_f32
define float @upward(float %x, float %y) strictfp {
  %z = call float @llvm.experimental.constrained.fadd.f32(float %x, float %y, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret float %z
}

; ptxas would fuse an operation that does not name its rounding.
; PTX-LABEL: .func {{.*}} sealed(
; PTX-NOT: {{(add|mul|sub)\.f32}}
; PTX: ret;
define float @sealed(float %x) "fp-reproducible"="true" {
  %y = call fast float @llvm.exp.f32(float %x)
  ret float %y
}
