// The body of a launch is the device code, and keeps the contract of its function.
// RUN: ulpc compile %s -o out.ptx --target sm_80 --report | FileCheck %s
// RUN: grep '\.entry host_kernel' out.ptx
// RUN: ulpc compile %s -o out.hsaco --target gfx942
func.func @host(%m: memref<?xf32>, %x: f32) -> f32 attributes {ulpc.max_error = 4.0, ulpc.denormals = "flush"} {
  %one = arith.constant 1 : index
  %on_host = math.tan %x : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %scratch = memref.alloca() : memref<4xf32>
    memref.store %x, %scratch[%tx] : memref<4xf32>
    %a = memref.load %scratch[%gx] : memref<4xf32>
    // CHECK-NOT: tan
    // CHECK: :[[@LINE+1]]:10 host_kernel erf f32 4 ULP, flush
    %b = math.erf %a : f32
    memref.store %b, %m[%tx] : memref<?xf32>
    gpu.terminator
  }
  return %on_host : f32
}
