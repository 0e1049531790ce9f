package clock

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func zone(t *testing.T, name string) (*Zone, *time.Location) {
	t.Helper()
	location, err := time.LoadLocation(name)
	require.NoError(t, err)
	return NewZone(name, location), location
}

func TestZonesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	assert.EqualValues(t, tableEnd, time.Date(cycleYear+28, 1, 1, 0, 0, 0, 0, time.UTC).Unix())
	for _, name := range []string{"Europe/Paris", "America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Kolkata", "Pacific/Apia", "UTC"} {
		z, location := zone(t, name)
		times := []int64{Earliest, Latest}
		for _, change := range z.Changes {
			times = append(times, change-1, change)
		}
		for range 3000 {
			times = append(times, random.Int64N(9e9)-3e9, Earliest+random.Int64N(Latest-Earliest))
		}
		for _, at := range times {
			want, x := time.Unix(at, 0).In(location), Local(float64(at), z)
			require.Equal(t, [5]int{want.Year(), int(want.Month()), want.Day(), (int(want.Weekday())+6)%7 + 1, want.Hour()},
				[5]int{int(Year(x)), int(Month(x)), int(Day(x)), int(Weekday(x)), int(Hour(x))}, "%v", want)
		}
	}
}

func TestSpellings(t *testing.T) {
	paris, _ := zone(t, "Europe/Paris")
	saoPaulo, _ := zone(t, "America/Sao_Paulo")
	for reading, cases := range map[Reading]map[string]string{
		{}: {
			"2027-01-04T10:00:00.25+01:00": "2027-01-04T09:00:00.25Z", " 2027-01-04 10:00 ": "2027-01-04T10:00:00Z",
			"2027-01-04 10:00:00+01": "2027-01-04T09:00:00Z", "2027-01-04 10:00:00 -0330": "2027-01-04T13:30:00Z",
			"2027/1/4": "2027-01-04T00:00:00Z", "20270104": "2027-01-04T00:00:00Z", "2027年1月4日": "2027-01-04T00:00:00Z",
			"4-Jan-2027": "2027-01-04T00:00:00Z", "January 4, 2027 2:30\u202fPM": "2027-01-04T14:30:00Z",
			"Mon, 04 Jan 2027 10:00:00 GMT": "2027-01-04T10:00:00Z", "04.01.2027 10:00": "2027-01-04T10:00:00Z",
			"25/12/2026": "2026-12-25T00:00:00Z", "12/25/2026 12:05 am": "2026-12-25T00:05:00Z", "3/3/2027": "2027-03-03T00:00:00Z",
			"1799056800": "2027-01-04T10:00:00Z", "1799056800500": "2027-01-04T10:00:00.5Z",
			"04/01/2027": "the day or the month first", "25/12/26": "more than one way", "46391": "days or seconds",
			"2027-02-29": "no day of", "2027-13-01": "no day of", "2027-01-04 24:00": "no time of day", "10:00": "not a time",
			"2027-01-04 10:00 EST": "not a time", "2027-01-04 10:00+99": "offset", "0001-01-01T00:00:00Z": "no time at all",
		},
		{Order: DayFirst}:   {"04/01/27": "2027-01-04T00:00:00Z", "4-Jan-69": "1969-01-04T00:00:00Z", "12/25/2026": "no day of"},
		{Order: MonthFirst}: {"04/01/2027": "2027-04-01T00:00:00Z", "2027-01-04": "2027-01-04T00:00:00Z"},
		{Zone: paris}: {
			"2027-07-01 12:00": "2027-07-01T10:00:00Z", "2027-07-01 12:00 UTC": "2027-07-01T12:00:00Z", "2027-03-28 03:00": "2027-03-28T01:00:00Z",
			"2027-03-28 02:30": "skip", "2027-10-31 02:30": "twice",
		},
		{Zone: saoPaulo}: {"2018-11-04": "2018-11-04T03:00:00Z"},
	} {
		for text, want := range cases {
			if x, err := reading.Parse(text); want[0] > '9' {
				assert.ErrorContains(t, err, want, text)
			} else if assert.NoError(t, err, text) {
				assert.Equal(t, want, Format(x), text)
			}
		}
	}
}
