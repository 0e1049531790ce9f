package record

import (
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
)

// Time is the JSON of a time. The zero time is no value.
func Time(t *time.Time, reading clock.Reading) Codec {
	return Codec{func(source string) error {
		if *t = (time.Time{}); strings.TrimSpace(Text(source)) == "" {
			return nil
		}
		x, err := reading.Parse(Text(source))
		*t = clock.Time(x)
		return err
	}, func() any {
		if t.IsZero() {
			return nil
		}
		return t.UTC().Format(time.RFC3339Nano)
	}}
}

// TimeArg is the JSON of a fact's time, which it cannot lack.
func TimeArg(t *time.Time) Codec {
	return Codec{func(source string) error {
		x, err := clock.Reading{}.Parse(Text(source))
		*t = clock.Time(x)
		return err
	}, Time(t, clock.Reading{}).Write}
}

// QuotedTime spells a time as a model does.
func QuotedTime(t time.Time) string { return `"` + clock.Format(clock.Seconds(t)) + `"` }
