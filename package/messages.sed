# For cradle-build, by sed -E: makes one line of the compiler's message about an op's file, and says
# what the kernel language has for what C refused.
/: In function |: At top level:|^compilation terminated|^cc1: /d
s/ \[-Werror=[a-z-]*\]$//
s/call to [^ ]*sfpasm_mistaken[^ ]* declared with attribute error: //

/invalid operands to binary (<|>|<=|>=|==|!=) .*vec/ {
    s/error: .*/error: a vec has no C operators: compare with v_less, or test with v_is_zero/
    b
}
/invalid operands to binary .*vec|wrong type argument to unary (minus|plus)/ {
    s/error: .*/error: a vec has no C operators: use v_add, v_sub, v_mul, v_neg or sfpu_div/
    b
}
/used struct type value where scalar|unary exclamation mark/ {
    s/error: .*/error: C cannot branch on 32 lanes: use v_select, v_both, v_either and v_unless/
    b
}
/returning type [^ ]*vcond/ s/error: .*/error: a condition is no value: use v_select(condition, 1, 0)/
/returning type [^ ]*(int|float|double)[^ ]* but [^ ]*vec|invalid initializer/ s/$/; a number becomes a vec by v_float/
/incompatible type for argument . of [^ ]*sfpasm_test/ s/error: .*/error: a test takes a vec/
/incompatible type for argument . of [^ ]*sfpu_/ {
    s/$/; a number becomes a vec by v_float/
    b
}
/incompatible type for argument . of [^ ]*(exp|log|sqrt|pow|sin|cos|tanh|fabs|fmax|fmin)/ s/$/; C's functions take no vec: use sfpu_exp and the like/
/missing braces around/ s/$/; a list needs its own, and a vec_pair takes two vecs/
/field name not in record/ s/$/; write a list as {{"beta", SFPU_FLOAT, .initial = 1}}/
/has no member named [^ ]*max_ulp/ s/error: .*/error: a bound is for a format: write .fp32 = {.max_ulp = 2}/
/initializing type [^ ]*const char|initialization of [^ ]*const char/ s/error: .*/error: an expression or a name goes in quotes/
/unknown type name [^ ]*vec/ s|$|; start with #include "ckernels/sfpu/functions.h"|
/implicit declaration of function [^ ]*v_/ s/$/; it is not in sfpasm.h, and a block needs its own header/
/conflicting types for [^ ]*sfpu_/ s/$/; that is a built-in function: rename yours, and use SFPU_OP_OF/

s/^make.*\*\*\* \[.*\] (Segmentation fault|Aborted|Bus error|Floating point exception).*/the op's function crashed while it was recorded: \1/
