; RUN: ulpc compile %s -o out.o --max-error exp,log=low --domain sin=-9:9 --report | FileCheck %s

declare float @llvm.fpbuiltin.exp.f32(float) "fp-max-error"="3"
declare float @llvm.exp.f32(float)
declare float @llvm.sin.f32(float)
declare float @llvm.log.f32(float)
declare float @llvm.sqrt.f32(float)

define float @in_function(float %x) "fp-max-error"="2" "fp-max-abs-error"="1e-3" {
  ; CHECK: precedence.ll:[[@LINE+1]] in_function exp f32 correctly rounded exp.f32.correct
  %call = call float @llvm.fpbuiltin.exp.f32(float %x) "fpbuiltin-max-error"="0.0f"
  ; The absolute bound is inherited only together with the ULP bound.
  ; CHECK: :[[@LINE+1]] in_function exp f32 3 ULP exp.f32
  %declaration = call float @llvm.fpbuiltin.exp.f32(float %call)
  ; CHECK: sin f32 2 ULP or 1e-3 absolute, on -9:9 sin.f32.low
  %function = call float @llvm.sin.f32(float %declaration), !fpmath !0
  ; A function's bound does not loosen arithmetic.
  ; CHECK: sqrt f32 correctly rounded IEEE 754 operation 0.5 ULP proved
  %root = call float @llvm.sqrt.f32(float %function)
  ret float %root
}

define float @on_command_line(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  ; CHECK: exp f32 4096 ULP, flush exp.f32.low
  %flag = call float @llvm.exp.f32(float %x), !fpmath !0
  ; CHECK: sin f32 5 ULP, on -1:1, flush sin.f32.{{.*}}core
  %metadata = call float @llvm.sin.f32(float %flag) "fp-domain"="-1:1", !fpmath !0
  ; CHECK: sin f32 1 ULP, on -9:9, flush, reproducible sin.f32.high.nofma.core
  %dropped = call float @llvm.sin.f32(float %metadata) "fp-reproducible"="TRUE", !fpmath !0
  ; CHECK: log f32 1.5 ULP
  %preset = call float @llvm.log.f32(float %dropped) "fp-max-error"=" Cuda "
  ret float %preset
}

!0 = !{float 5.0}
