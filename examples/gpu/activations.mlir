// ulpc compile activations.mlir -o activations.ptx --target sm_90 --report
// ulpc compile activations.mlir -o activations.hsaco --target gfx942 --report
module attributes {gpu.container_module, ulpc.max_error = 4.0} {
  gpu.module @kernels {
    gpu.func @damped_wave(%in: memref<?xf32>, %out: memref<?xf32>) kernel {
      %block = gpu.block_id x
      %size = gpu.block_dim x
      %thread = gpu.thread_id x
      %first = arith.muli %block, %size : index
      %i = arith.addi %first, %thread : index
      %zero = arith.constant 0 : index
      %count = memref.dim %in, %zero : memref<?xf32>
      %inside = arith.cmpi ult, %i, %count : index
      scf.if %inside {
        %x = memref.load %in[%i] : memref<?xf32>
        %wave = math.sin %x {ulpc.max_error = 1.0} : f32
        %squashed = math.tanh %wave : f32
        %y = math.exp %squashed {ulpc.domain = "-1:1"} : f32
        memref.store %y, %out[%i] : memref<?xf32>
      }
      gpu.return
    }
  }
}
