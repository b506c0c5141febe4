; An operation that has no kernel stays with the C library, unless a bound was asked for.
; RUN: ulpc compile %s -o out.ll --report --report-json report.json | FileCheck %s
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=fpbuiltin < out.ll
; RUN: FileCheck %s --check-prefix=JSON < report.json
; RUN: ulpc compile %s -o out.o --max-error exp=4 --domain pow=0:1,-2:2 --denormals flush
; RUN: fails 1 ulpc compile %s -o out.o --max-error 4 | FileCheck %s --check-prefix=BOUND
; RUN: fails 1 ulpc compile %s -o out.o --reproducible | FileCheck %s --check-prefix=SAME

; JSON:      "function": "f",
; JSON-NEXT: "location": "{{.*}}c-library.ll:{{[0-9]+}}",
; JSON-NEXT: "operation": "pow",
; JSON-NEXT: "type": "f64",
; JSON:      "contract": "1 ULP",
; JSON-NEXT: "implementation": "C library",
; JSON-NEXT: "bound": null,
; JSON-NEXT: "evidence": null,
; JSON-NEXT: "reason": "no kernel yet"

declare double @pow(double, double)
declare <2 x double> @llvm.fpbuiltin.sin.v2f64(<2 x double>)
declare half @llvm.fpbuiltin.rsqrt.f16(half)
declare void @llvm.fpbuiltin.sincos.f32(float, ptr, ptr)
declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.ldexp.f32.i32(float, i32)

define half @f(float %x, double %w, <2 x double> %v, half %h, i32 %n, ptr %p, ptr %q) {
  ; CHECK: pow f64 1 ULP C library (no kernel yet) none none
  ; BOUND: error: {{.*}}c-library.ll:[[@LINE+2]]: in `f`: nothing meets the contract of f64 pow (4 ULP): there is no f64 pow kernel yet
  ; SAME: there is no f64 pow kernel yet {{.*}} without `reproducible`
  %power = call double @pow(double %w, double %w)
  %a = fptrunc double %power to float
  ; CHECK: sin 2 x f64 1 ULP C library
  ; IR-COUNT-2: call double @sin(
  %b = call <2 x double> @llvm.fpbuiltin.sin.v2f64(<2 x double> %v)
  store volatile <2 x double> %b, ptr %p
  ; CHECK: div f32 2.5 ULP IEEE 754 operation 0.5 ULP proved
  ; IR: fdiv float
  %c = call float @llvm.fpbuiltin.fdiv.f32(float %a, float %x) "fpbuiltin-max-error"="2.5"
  %d = call float @llvm.fpbuiltin.ldexp.f32.i32(float %c, i32 %n)
  ; CHECK:      sincos f32 1 ULP sin.f32.high
  ; CHECK-NEXT: sincos f32 1 ULP cos.f32.high
  call void @llvm.fpbuiltin.sincos.f32(float %d, ptr %p, ptr %q)
  %e = call half @llvm.fpbuiltin.rsqrt.f16(half %h)
  ret half %e
}
