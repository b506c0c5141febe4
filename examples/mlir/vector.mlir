// ulpc compile vector.mlir -o vector.so --report
// Each row of 16 values is one two-dimensional vector.
func.func @wave(%in: memref<?xf32>, %out: memref<?xf32>) {
  %zero = arith.constant 0 : index
  %step = arith.constant 16 : index
  %count = memref.dim %in, %zero : memref<?xf32>
  scf.for %i = %zero to %count step %step {
    %row = vector.load %in[%i] : memref<?xf32>, vector<16xf32>
    %x = vector.shape_cast %row : vector<16xf32> to vector<2x8xf32>
    %y = math.sin %x {ulpc.max_error = "correct"} : vector<2x8xf32>
    %flat = vector.shape_cast %y : vector<2x8xf32> to vector<16xf32>
    vector.store %flat, %out[%i] : memref<?xf32>, vector<16xf32>
  }
  return
}
