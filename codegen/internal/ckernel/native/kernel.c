// The declarations that are not translated from Go. A blank line ends each, so none may hold one.
// A literal is a whole number or is cast to real, so that single precision stays single.

// Degrees order as their bits do. For a double, comparing those takes no branch and no routine.
typedef union {
    real number;
    long long bits;
} fzr_degree;

static inline real fzr_min_degree(real a, real b) {
    if (sizeof(real) != sizeof(long long)) return a < b ? a : b;
    fzr_degree x = {a}, y = {b};
    return (fzr_degree){.bits = x.bits < y.bits ? x.bits : y.bits}.number;
}

static inline real fzr_max_degree(real a, real b) {
    if (sizeof(real) != sizeof(long long)) return a > b ? a : b;
    fzr_degree x = {a}, y = {b};
    return (fzr_degree){.bits = x.bits > y.bits ? x.bits : y.bits}.number;
}

static inline real fzr_min_number(real a, real b) { return a < b || isnan(a) ? a : b; }

static inline real fzr_max_number(real a, real b) { return a > b || isnan(a) ? a : b; }

static inline int fzr_min_int(int a, int b) { return a < b ? a : b; }

static inline int fzr_max_int(int a, int b) { return a > b ? a : b; }

static inline real fzr_NaN(void) { return (real)NAN; }

static inline real fzr_Inf(int sign) { return sign < 0 ? (real)-INFINITY : (real)INFINITY; }

static inline int fzr_IsNaN(real x) { return isnan(x) != 0; }

static inline int fzr_IsInf(real x, int sign) { return isinf(x) && (real)sign * (x < 0 ? -1 : 1) >= 0; }

static inline real fzr_Pow10(int n) { return pow(10, (real)n); }

static inline int fzr_Compare(real a, real b) { return (a > b) - (a < b); }

static inline int fzr_TrailingZeros64(unsigned long long x) {
    int n = 0;
    for (; !(x & 0xff); x >>= 8) n += 8;
    for (; !(x & 1); x >>= 1) n++;
    return n;
}

static inline int fzr_SearchFloat64s(fzr_real_slice sorted, real x) {
    int low = 0, high = sorted.len;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted.at[middle] < x) low = middle + 1;
        else high = middle;
    }
    return low;
}

static inline real fzr_Among(real x, fzr_Numbers *set) {
    int i = fzr_SearchFloat64s(set->Sorted, x);
    return i < set->Sorted.len && set->Sorted.at[i] == x;
}

static inline fzr_Firing_slice fzr_DeleteFunc(fzr_Firing_slice list, fzr_Firing_to_int unwanted) {
    int n = 0;
    for (int i = 0; i < list.len; i++) {
        if (!unwanted.call(unwanted.self, list.at[i])) list.at[n++] = list.at[i];
    }
    list.len = n;
    return list;
}

static inline void fzr_SortStableFunc(fzr_Firing_slice list, fzr_Firing_and_Firing_to_int order) {
    for (int i = 1; i < list.len; i++) {
        fzr_Firing item = list.at[i];
        int j = i;
        for (; j > 0 && order.call(order.self, list.at[j - 1], item) > 0; j--) list.at[j] = list.at[j - 1];
        list.at[j] = item;
    }
}

static inline real fzr_Trapezoid_At(fzr_Trapezoid s, real x) {
    return fzr_Unit(fzr_Min((x - s.Left) * s.Rise, (s.Right - x) * s.Fall));
}

static inline real fzr_pick(int holds, real yes, real no) { return holds ? yes : no; }

static inline real fzr_Bell_At(fzr_Bell s, real x) { return fzr_Bell_untabled(s, x); }

static inline real fzr_Decay(real x) { return exp(-x); }

static inline fzr_real_and_real fzr_reduced(real x) { return (fzr_real_and_real){-x, 1}; }

static inline real fzr_expanded(real r, real scale) { return scale * exp(r); }

static inline real fzr_Depth(real level) { return sqrt(fzr_Max(0, -log(level))); }

// The centroid of smooth terms. After the levels come their depths, and the option that fills each region.
static inline real fzr_Curves_Of(fzr_Curves *d, fzr_real_slice list) {
    real *levels = list.at, *depths = levels + d->Options, *fillers = depths + d->Options;
    real faint = fzr_Negligible / (d->Axis.High - d->Axis.Low), area = 0, moment = 0;
    for (int i = 0; i < d->Options; i++) {
        fillers[i] = (real)i;
        depths[i] = levels[i] > 0 ? fzr_Depth(levels[i]) : 0;
    }
    for (int i = 0; i < d->Regions.len && !(d->Regions.at[i].Rest < area * fzr_Negligible); i++) {
        fzr_Curved *r = &d->Regions.at[i];
        int a = (int)fillers[r->A], b = (int)fillers[r->B], option = levels[a] > levels[b] ? a : b;
        real level = levels[option];
        fillers[d->Options + i] = (real)option;
        if (level >= r->Top) {
            area += r->Area, moment += r->Moment;
        } else if (level > r->Bottom && level > area * faint + fzr_Underflow) {
            fzr_real_and_real part = fzr_Curved_filledTo(r, level, depths[option]);
            area += part.first, moment += part.second;
        }
    }
    return fzr_Axis_Centre(d->Axis, area, moment);
}

// A tally takes the spans of an outline in order, where Go keeps a list of them. The bisector and the
// maxima need the whole area or the top first, and so take the spans twice.
typedef struct {
    fzr_Axis axis;
    int by, again, count;
    real area, moment, top, from, to;
    fzr_span middle[3]; // all that lies before the span that halves the area, that span, and the next
    fzr_extent plateaus, peaks;
} fzr_tally;

// A rounded peak is flat for about this long.
static inline real fzr_tally_point(fzr_tally *t) { return fzr_Max((real)1e-7, 10 * fzr_Tie) * (t->axis.High - t->axis.Low); }

static inline void fzr_tally_addPeak(fzr_tally *t, real x, real y) {
    if (y >= t->top && (t->peaks.weight == 0 || fabs(x - t->peaks.high) > fzr_tally_point(t))) fzr_extent_add(&t->peaks, x, x, 1);
}

static inline void fzr_tally_add(fzr_tally *t, fzr_span s) {
    if (!t->again) {
        if (t->area == 0) t->from = s.from;
        t->to = s.to, t->area += s.area, t->moment += s.moment;
        t->top = fzr_Max(t->top, fzr_Max(s.first, s.last) * (1 - fzr_Tie));
    } else if (t->by != fzr_Bisector) {
        if (fzr_Min(s.first, s.last) >= t->top && s.area >= t->top * (1 - fzr_Tie) * (s.to - s.from)) {
            fzr_extent_add(&t->plateaus, s.from, s.to, s.to - s.from);
        }
        fzr_tally_addPeak(t, s.from, s.first);
        fzr_tally_addPeak(t, s.to, s.last);
    } else if (t->count == 0 && t->area / 2 - t->middle[0].area > s.area + t->area * fzr_Tie) {
        t->middle[0].area += s.area;
    } else if (t->count < 2) {
        t->middle[++t->count] = s;
    }
}

// Reports whether the spans must be given once more.
static inline int fzr_tally_repeats(fzr_tally *t) { return t->by != fzr_Centroid && t->area >= fzr_Underflow && !t->again++; }

static inline real fzr_tally_reduce(fzr_tally *t, fzr_span_and_real_to_real reach) {
    real x;
    if (t->by == fzr_Centroid || t->area < fzr_Underflow) {
        return fzr_Axis_Centre(t->axis, t->area, t->moment);
    } else if (t->by == fzr_Bisector) {
        x = fzr_halve((fzr_span_slice){t->middle, t->count + 1}, t->area, reach);
    } else if (t->plateaus.weight > fzr_tally_point(t)) {
        t->plateaus.low = fzr_min_number(t->plateaus.low, t->peaks.low);
        t->plateaus.high = fzr_max_number(t->plateaus.high, t->peaks.high);
        x = fzr_extent_reduce(&t->plateaus, t->by);
    } else {
        x = fzr_extent_reduce(&t->peaks, t->by);
    }
    return fzr_Clamp(x, t->axis.Low, t->axis.High);
}

// The line of a term that goes on from x, as a level shapes it.
static inline fzr_line fzr_Broken_lineAfter(fzr_Broken *term, real level, real x) {
    fzr_line lines[2] = {{term->Lines.at[0].From, 0, 0, 0}, {0, 0, 0, 0}};
    if (x < lines[0].to) return lines[0];
    for (int i = 0; i < term->Lines.len; i++) {
        if (term->Lines.at[i].To > x) {
            fzr_Broken flank = {term->Option, term->Clips, term->Peak, {&term->Lines.at[i], 1}};
            int n = fzr_Broken_appendLines(&flank, (fzr_line_slice){lines, 0}, level).len;
            return lines[0].to > x ? lines[0] : lines[n - 1];
        }
    }
    return (fzr_line){(real)INFINITY, 0, 0, 0};
}

// Follows the highest line from x to the next corner of any term above the lowest level, and returns that corner.
static inline real fzr_Lines_follow(fzr_Lines *d, fzr_real_slice levels, real lowest, real x, fzr_tally *tally) {
    fzr_line lead = {x, 0, 0, 0};
    real to = (real)INFINITY;
    for (int i = 0; i < d->Terms.len; i++) {
        fzr_Broken *term = &d->Terms.at[i];
        if (fzr_Broken_height(term, levels) > lowest) {
            fzr_line line = fzr_Broken_lineAfter(term, levels.at[term->Option], x);
            to = fzr_min_number(to, line.to);
            if (line.top > 0 && fzr_line_at(&line, x) > fzr_line_at(&lead, x)) lead = line;
        }
    }
    for (real from = x; from < to && !isinf(to);) {
        fzr_line passer = lead;
        real until = to, first, last, width, area;
        for (int i = 0; i < d->Terms.len; i++) {
            fzr_Broken *term = &d->Terms.at[i];
            if (fzr_Broken_height(term, levels) > lowest) {
                fzr_line line = fzr_Broken_lineAfter(term, levels.at[term->Option], x);
                real behind = fzr_Max(0, fzr_line_at(&lead, from) - fzr_line_at(&line, from));
                real ahead = fzr_line_at(&line, to) - fzr_line_at(&lead, to);
                if (line.top > 0 && ahead > 0 && line.slope > lead.slope && from + (to - from) * (behind / (behind + ahead)) < until) {
                    until = from + (to - from) * (behind / (behind + ahead)), passer = line;
                }
            }
        }
        first = fzr_Min(fzr_line_at(&lead, from), lead.top), last = fzr_Min(fzr_line_at(&lead, until), lead.top);
        width = until - from, area = (first + last) * width / 2;
        if (area > 0) {
            real moment = area * ((from + until) / 2 - d->Axis.Origin) + (last - first) * width * width / 12;
            fzr_tally_add(tally, (fzr_span){fzr_straight, from, until, first, last, area, moment});
        }
        from = until, lead = passer;
    }
    return to;
}

// Defuzzifies straight terms under max, by walking along their exact envelope.
static inline real fzr_Lines_Of(fzr_Lines *d, fzr_real_slice levels) {
    fzr_tally tally = {.axis = d->Axis, .by = d->Reduce};
    real lowest = 0;
    for (int i = 0; i < d->Terms.len && d->Reduce > fzr_Bisector; i++) { // only the highest terms can hold a maximum
        lowest = fzr_Max(lowest, fzr_Broken_height(&d->Terms.at[i], levels) * (1 - 2 * fzr_Tie));
    }
    do {
        for (real x = d->Terms.len ? d->Terms.at[0].Lines.at[0].From : (real)INFINITY; !isinf(x);) {
            x = fzr_Lines_follow(d, levels, lowest, x, &tally);
        }
    } while (fzr_tally_repeats(&tally));
    return fzr_tally_reduce(&tally, (fzr_span_and_real_to_real){0, 0});
}

static inline real fzr_Lines_Defuzzify(fzr_Lines *d, fzr_RuleBase *p, fzr_real_slice f, fzr_Work *w) {
    (void)w;
    return fzr_Lines_Of(d, (fzr_real_slice){f.at + p->Degrees, p->Graded});
}

// A tracer with the tally that its spans go to. With a side, that takes only what lies beyond a place.
typedef struct {
    fzr_tracer tracer;
    fzr_tally tally;
    real place, side;
} fzr_tracing;

static inline real fzr_tracer_outlineAt(void *self, real x) { return fzr_tracer_outline(self, x); }

static inline void fzr_tracer_keep(fzr_tracer *t, fzr_span s) {
    fzr_tracing *tracing = (fzr_tracing *)t;
    if (tracing->side != 0) {
        fzr_real_and_real part;
        t->spans = (fzr_span_slice){&s, 1};
        part = fzr_tracer_beyond(t, tracing->place, tracing->side);
        t->spans = (fzr_span_slice){0, 0}, s.area = part.first, s.moment = part.second;
    }
    fzr_tally_add(&tracing->tally, s);
    if (t->Profile->Reduce > fzr_Bisector && t->base->Aggregate != fzr_ByMax && s.panel != fzr_straight) { // two strands may make a peak
        real x = fzr_Peak((fzr_real_to_real){fzr_tracer_outlineAt, t}, s.from, s.to), y = fzr_tracer_outline(t, x);
        if (y > fzr_Max(s.first, s.last) * (1 + fzr_Tie)) fzr_tally_add(&tracing->tally, (fzr_span){fzr_straight, x, x, y, y, 0, 0});
    }
}

static inline real fzr_tracer_reachIn(void *self, fzr_span *s, real amount) { return fzr_tracer_reach(self, s, amount); }

static inline real fzr_Profile_Defuzzify(fzr_Profile *d, fzr_RuleBase *p, fzr_real_slice f, fzr_Work *w) {
    fzr_tracing t = {.tracer = *(fzr_tracer *)w->tracers.at[0], .tally = {.axis = d->Axis, .by = d->Reduce}};
    fzr_tracer_start(&t.tracer, d, p, fzr_RuleBase_merged(p, f, w));
    do {
        fzr_tracer_trace(&t.tracer);
    } while (fzr_tally_repeats(&t.tally));
    return fzr_tally_reduce(&t.tally, (fzr_span_and_real_to_real){fzr_tracer_reachIn, &t.tracer});
}

static inline void fzr_tracing_beyond(fzr_tracing *t, real place, real side) {
    t->place = place, t->side = side, t->tally.area = t->tally.moment = 0;
    fzr_tracer_trace(&t->tracer);
}

// The centre of the upper set on its side of a place, and of the lower set on the other.
static inline real fzr_tracing_centre(void *self, real place) {
    fzr_tracing *upper = self, *lower = upper + 1;
    fzr_tracing_beyond(upper, place, upper->side);
    fzr_tracing_beyond(lower, place, -upper->side);
    return upper->tracer.Profile->Axis.Origin + (upper->tally.moment + lower->tally.moment) / (upper->tally.area + lower->tally.area);
}

static inline real fzr_IntervalCentroid_Defuzzify(fzr_IntervalCentroid *d, fzr_RuleBase *p, fzr_real_slice f, fzr_Work *w) {
    fzr_tracing both[2] = {{.tracer = *(fzr_tracer *)w->tracers.at[0]}, {.tracer = *(fzr_tracer *)w->tracers.at[1]}};
    fzr_tracing *upper = &both[0], *lower = &both[1];
    fzr_Axis axis = d->Upper.Axis;
    real start, sum = 0;
    fzr_tracer_start(&lower->tracer, &d->Lower, p, fzr_RuleBase_lowerFirings(p, f, w));
    fzr_tracer_start(&upper->tracer, &d->Upper, p, w->Fired);
    fzr_tracer_trace(&lower->tracer);
    // The ends hang on as little of the upper set as the lower one weighs.
    upper->tracer.allowance = lower->tally.area == 0 ? (real)INFINITY : fzr_Min(upper->tracer.allowance, d->Upper.Tolerance * lower->tally.area);
    upper->tracer.negligible = 0;
    fzr_tracer_trace(&upper->tracer);
    if (upper->tally.area < fzr_Underflow) return (real)NAN;
    if (lower->tally.area == 0) return fzr_Clamp((upper->tally.from + upper->tally.to) / 2, axis.Low, axis.High);
    start = axis.Origin + upper->tally.moment / upper->tally.area;
    for (upper->side = -1; upper->side <= 1; upper->side += 2) {
        sum += fzr_switchPoint(start, upper->side, fzr_Tie / 10 * (axis.High - axis.Low), (fzr_real_to_real){fzr_tracing_centre, both});
    }
    return fzr_Clamp(sum / 2, axis.Low, axis.High);
}
