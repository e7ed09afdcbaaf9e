#include "host/base/scalars.h"

#include "host/base/expression/expression.h"
#include "host/base/float_bits.h"
#include "host/base/host_type.h"

double scalar_rounded(double value, cradle_dtype dtype)
{
    cradle_dtype format = dtype == CRADLE_BFP8_B ? CRADLE_BF16 : dtype;
    float rounded;
    host_type_read(CRADLE_HOST_FLOAT64, &value, format, &rounded, 1);
    format_round(format, &rounded, 1);
    return rounded;
}

cradle_status scalars_prepare(const struct scalars *scalars, const char *expression, uint32_t *bits)
{
    struct expression parsed;
    TRY(expression_parse(&parsed, expression, scalars->names, scalars->count));
    *bits = float_to_bits((float)expression_value(&parsed, scalars->values));
    return CRADLE_OK;
}
