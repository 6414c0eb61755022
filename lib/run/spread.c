#include "lib/run/spread.h"

#include <math.h>

static void take(Spread *spread, const double *values, Participant member, uint32_t times)
{
    for (int i = 0; i < MEASURES; i++) {
        Statistic *statistic = &spread->of[i];
        const double value = values[i];
        if (!spread->count)
            *statistic = (Statistic){value, 0, 0, value, value, member, member};
        statistic->sum += times * (value - statistic->first);
        statistic->squares += times * (value - statistic->first) * (value - statistic->first);
        if (value < statistic->min) {
            statistic->min = value;
            statistic->at_min = member;
        } else if (value > statistic->max) {
            statistic->max = value;
            statistic->at_max = member;
        }
    }
    spread->count += times;
}

void spreads_commit(GPtrArray *touched, Participant member)
{
    for (guint i = 0; i < touched->len; i++) {
        Spread *spread = touched->pdata[i];
        take(spread, spread->pending, member, 1);
        spread->is_pending = false;
        for (int j = 0; j < MEASURES; j++)
            spread->pending[j] = 0;
    }
    g_ptr_array_set_size(touched, 0);
}

void spread_fill(Spread *spread, const Participant *members, uint32_t count)
{
    static const double zeros[MEASURES];
    if (spread->count < count)
        take(spread, zeros, members[spread->count], count - spread->count);
}

double spread_mean(const Spread *spread, Measure measure)
{
    return spread->of[measure].first + spread->of[measure].sum / MAX(spread->count, 1);
}

double spread_deviation(const Spread *spread, Measure measure)
{
    const double count = MAX(spread->count, 1), shift = spread->of[measure].sum / count;
    return sqrt(MAX(spread->of[measure].squares / count - shift * shift, 0));
}
