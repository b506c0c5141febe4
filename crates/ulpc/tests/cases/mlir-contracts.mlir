// RUN: ulpc compile %s -o out.ll --report --max-error 9 | FileCheck %s
// RUN: ulpc compile %s -o low.mlir --lower-only --report --max-error 9 | FileCheck %s
// RUN: mlir-opt low.mlir | FileCheck %s --check-prefix=LOW
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' %s) > 'é 1.mlir'
// RUN: ulpc compile 'é 1.mlir' -o out.cubin --target sm_80 --report | grep 'é 1.mlir:14:'
// RUN: ulpc compile %s -o out.hsaco --target gfx1100
// RUN: ulpc compile %s -o - --emit ll -g | grep 'DILocation(line: 14,'
module attributes {ulpc.max_error = "medium", ulpc.domain = "sin=-10:10"} {
  // LOW: func.func @scopes({{.*}}denormal-fp-math-f32
  func.func @scopes(%x: f32, %v: vector<2x3xf32>, %m: memref<?xf32>) -> (f32, vector<2x3xf32>)
      attributes {ulpc.max_error = "exp=2", ulpc.denormals = "FLUSH"} {
    // Fast-math flags never loosen a contract.
    // CHECK: mlir-contracts.mlir:[[@LINE+1]]:10 scopes exp f32 correctly rounded, flush exp.f32.correct
    %a = math.exp %x fastmath<fast> {ulpc.max_error = 0.5 : f32} : f32
    // CHECK-NEXT: :[[@LINE+1]]:10 scopes exp 6 x f32 2 ULP, flush
    %b = math.exp %v : vector<2x3xf32>
    // CHECK-NEXT: sin f32 4 ULP, on -10:10, flush sin.f32.medium.core
    %c = math.sin %a : f32
    // CHECK-NEXT: cos f32 1 ULP or 1e-3 absolute, flush, reproducible cos.f32.low.nofma
    %d = math.cos %c {ulpc.max_abs_error = 1.0e-3, ulpc.reproducible} : f32
    // CHECK-NEXT: :[[@LINE+1]]:10 scopes div f32 3 ULP, flush IEEE 754 operation
    %e = arith.divf %d, %x {ulpc.max_error = 3} : f32
    // LOW: arith.addf {{.*}} fastmath<reassoc>
    %f = arith.addf %e, %x fastmath<reassoc> : f32
    // CHECK-NEXT: :[[@LINE+2]]:5 scopes tanh f32 4096 ULP, flush tanh.f32.low
    // LOW: linalg.generic
    linalg.tanh {ulpc.max_error = "low"} ins(%m : memref<?xf32>) outs(%m : memref<?xf32>)
    return %f, %b : f32, vector<2x3xf32>
  }

  func.func @loops(%m: memref<8x8xf32>) -> f32 {
    %zero = arith.constant 0.0 : f32
    affine.for %i = 0 to 8 {
      %x = affine.load %m[%i, %i] : memref<8x8xf32>
      // CHECK-NEXT: loops log f32 4 ULP log.f32.medium
      %y = math.log %x : f32
      affine.store %y, %m[%i, 0] : memref<8x8xf32>
    }
    %first = arith.constant 0 : index
    %all = vector.transfer_read %m[%first, %first], %zero : memref<8x8xf32>, vector<2x8xf32>
    %sum = vector.multi_reduction <add>, %all, %zero [0, 1] : vector<2x8xf32> to f32
    return %sum : f32
  }
}
// LOW: llvm.func internal @ulpc.exp.f32.correct
