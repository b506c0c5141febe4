// RUN: ulpc compile %s -o - --emit ll | FileCheck %s
// RUN: fails 1 ulpc compile %s -o out.o --rounding add=up | grep 'reduce.fadd.* cannot round up'
// RUN: fails 1 ulpc compile %s -o out.mlir --lower-only | grep 'sitofp. cannot take a rounding'

// CHECK: ret float 0x4170000020000000
func.func @constant() -> f32 attributes {ulpc.rounding = "up"} {
  %odd = arith.constant 16777217 : i32
  %y = arith.sitofp %odd : i32 to f32
  return %y : f32
}

func.func @sum(%v: vector<8xf32>) -> f32 {
  %y = vector.reduction <add>, %v : vector<8xf32> into f32
  return %y : f32
}
