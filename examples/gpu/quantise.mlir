// Adds an f16 to an f32, toward zero, and packs the sum with that f32 into two FP6 formats.
// sm_100a has an instruction for each step. Every other target gets the same bits without them.
func.func @quantise(%a: f16, %b: f32, %word: !llvm.ptr, %bytes: !llvm.ptr) {
  %sum = nvvm.fadd %a, %b {rnd = #nvvm.fp_rnd_mode<rz>} : f16, f32 -> f32
  %e2m3 = nvvm.cvt.to.f6x2 <e2m3> %sum, %b : i16
  %e3m2 = nvvm.convert.f32x2.to.f6x2 %sum, %b : vector<2xi8> (f6E3M2FN)
  llvm.store %e2m3, %word : i16, !llvm.ptr
  llvm.store %e3m2, %bytes : vector<2xi8>, !llvm.ptr
  return
}
