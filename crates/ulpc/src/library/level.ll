; The x86-64 level of this CPU and its operating system, from 0 to 3, by the psABI's lists.

@level = internal global i32 -1

define internal i32 @find_level() cold noinline nounwind {
entry:
  %leaves = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 0, i32 0)
  %first = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 1, i32 0)
  %seventh = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 7, i32 0)
  %extended = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 u0x80000001, i32 0)
  %last_leaf = extractvalue { i32, i32, i32, i32 } %leaves, 0
  %basic = extractvalue { i32, i32, i32, i32 } %first, 2
  %later = extractvalue { i32, i32, i32, i32 } %seventh, 1
  %more = extractvalue { i32, i32, i32, i32 } %extended, 2
  ; SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2 and POPCNT, and LAHF.
  %v2_basic = call i1 @has_all(i32 %basic, i32 u0x00982201)
  %v2_more = call i1 @has_all(i32 %more, i32 1)
  %v2 = and i1 %v2_basic, %v2_more
  %low = zext i1 %v2 to i32
  ; FMA, MOVBE, XSAVE, OSXSAVE, AVX and F16C.
  %v3_basic = call i1 @has_all(i32 %basic, i32 u0x3C401000)
  %has_seventh = icmp uge i32 %last_leaf, 7
  %may_ask = and i1 %v3_basic, %has_seventh
  %may_be_v3 = and i1 %may_ask, %v2
  br i1 %may_be_v3, label %ask, label %done

ask:
  %state = call { i32, i32 } asm sideeffect "xgetbv", "={ax},={dx},{cx}"(i32 0)
  %saved = extractvalue { i32, i32 } %state, 0
  ; BMI1, AVX2 and BMI2, LZCNT, and that the 256-bit registers are saved.
  %v3_later = call i1 @has_all(i32 %later, i32 u0x128)
  %v3_more = call i1 @has_all(i32 %more, i32 u0x20)
  %v3_saved = call i1 @has_all(i32 %saved, i32 6)
  %v3_flags = and i1 %v3_later, %v3_more
  %v3 = and i1 %v3_flags, %v3_saved
  ; AVX-512 F, DQ, CD, BW and VL, and that its registers are saved.
  %v4_later = call i1 @has_all(i32 %later, i32 u0xD0030000)
  %v4_saved = call i1 @has_all(i32 %saved, i32 u0xE6)
  %v4 = and i1 %v4_later, %v4_saved
  %highest = select i1 %v4, i32 3, i32 2
  %high = select i1 %v3, i32 %highest, i32 1
  br label %done

done:
  %found = phi i32 [ %low, %entry ], [ %high, %ask ]
  store atomic i32 %found, ptr @level monotonic, align 4
  ret i32 %found
}

define internal i1 @has_all(i32 %word, i32 %bits) alwaysinline nounwind {
  %present = and i32 %word, %bits
  %all = icmp eq i32 %present, %bits
  ret i1 %all
}
