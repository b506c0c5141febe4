; RUN: ulpc compile %s -o - --emit ll --target haswell --reproducible | FileCheck %s
; RUN: ulpc compile %s -o - --emit s --target haswell --reproducible | not grep -E 'vfm|vrcp'
; RUN: ulpc compile %s -o - --emit s --target haswell | grep vfmadd

; CHECK-LABEL: @f
; CHECK:      fmul float
; CHECK-NEXT: @llvm.arithmetic.fence
; CHECK-NEXT: fadd float
; CHECK-NEXT: fdiv float %{{[^,]*}}, %{{[^,]*$}}
; CHECK-NEXT: call float @llvm.minimumnum
; CHECK-NOT: fp-math
define float @f(float %x, float %y) "no-nans-fp-math"="true" {
  %a = call float @llvm.fmuladd.f32(float %x, float %y, float %y)
  %b = fdiv fast float %a, %y, !fpmath !{float 2.5}
  %c = call nnan float @llvm.minnum.f32(float %b, float %x)
  ret float %c
}
