// ulpc compile gelu.mlir -o gelu.so --report
func.func @activate(%in: memref<?xf32>, %out: memref<?xf32>) attributes {ulpc.max_error = 4.0} {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : memref<?xf32>) outs(%out : memref<?xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = "ulpc.gelu"(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  return
}
