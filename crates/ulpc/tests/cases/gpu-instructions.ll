; An approximate instruction serves only where its stated bound and domain meet the contract.
; RUN: ulpc compile %s -o out.cubin --target sm_90 --math-lib libdevice --max-error 0.6 --report | FileCheck %s --check-prefix=PTX
; RUN: sed '/^define.*@nvidia/,/^}/d' %s > both.ll
; RUN: ulpc compile both.ll -o out.hsaco --target gfx942 --math-lib ocml --report | FileCheck %s --check-prefix=AMD
; RUN: sed '/^define.*@both/,/^}/d; /exp2\|log2/d' %s > same.ll
; RUN: ulpc compile same.ll -o - --emit ptx --target sm_90 --reproducible | not grep -E 'approx|full'

declare float @llvm.fpbuiltin.fdiv(float, float)
declare float @llvm.fpbuiltin.rsqrt(float)

define void @both(float %x, ptr %out) "denormal-fp-math-f32"="preserve-sign" {
  ; PTX: div f32 1 ULP, on 1:1,-inf:inf, flush llvm.nvvm.rcp.approx.ftz.f 1 ULP vendor
  ; AMD: div f32 1 ULP, on 1:1,-inf:inf, flush llvm.amdgcn.rcp.f32 1 ULP vendor
  %a = call float @llvm.fpbuiltin.fdiv(float 1.0, float %x) "fp-max-error"="1"
  ; PTX: div f32 2.5 ULP, flush llvm.nvvm.div.full.ftz
  ; AMD: div f32 2.5 ULP, flush IEEE 754 operation
  %b = fdiv float %a, %x, !fpmath !{float 2.5}
  ; PTX: rsqrt f32 2.2 ULP, flush llvm.nvvm.rsqrt.approx.ftz.f (libdevice does not serve: its bound is 2.5 ULP)
  %c = call float @llvm.fpbuiltin.rsqrt(float %b) "fp-max-error"="2.2"
  ; PTX: sqrt f32 2 ULP, flush llvm.nvvm.sqrt.approx.ftz.f
  ; AMD: sqrt f32 2 ULP, flush llvm.amdgcn.sqrt.f32
  %d = call float @llvm.sqrt.f32(float %c) "fp-max-error"="2"
  store float %d, ptr %out
  ret void
}

define void @nvidia(float %x, ptr %out) "denormal-fp-math-f32"="preserve-sign" "fp-max-abs-error"="1e-6" {
  ; PTX: sin f32 {{.*}} on -3:3, flush llvm.nvvm.sin.approx.ftz.f {{.*}} 6.75e-7 absolute vendor
  %a = call float @llvm.sin.f32(float %x) "fp-domain"="-3:3"
  ; PTX: sin f32 {{.*}} on -30:30, flush sin.f32.medium.core
  %b = call float @llvm.sin.f32(float %a) "fp-domain"="-30:30"
  ; PTX: div f32 2.5 ULP, {{.*}} llvm.nvvm.div.approx.ftz.f
  %c = call float @llvm.fpbuiltin.fdiv(float %b, float %x) "fp-max-error"="2.5" "fp-domain"="-inf:inf,1:9"
  %d = call float @llvm.tanh.f32(float %c) "fp-max-error"="8192"
  store float %d, ptr %out
  ret void
}

; Without a library, these are instructions too.
; RUN: sed 's/@llvm.tanh.f32(float %c)/@llvm.exp2.f32(float %c)/' %s > exp2.ll
; RUN: ulpc compile exp2.ll -o - --emit ptx --target sm_90 | grep ex2.approx.ftz.f32
; RUN: ulpc compile %s -o - --emit ptx --target sm_75 | grep tanh.approx.f32
; RUN: ulpc compile %s -o - --emit ptx --target sm_70 | not grep tanh.approx
