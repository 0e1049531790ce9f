package text

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func joined(random *rand.Rand, most int, parts ...string) (s string) {
	for range random.IntN(most) {
		s += parts[random.IntN(len(parts))]
	}
	return s
}

func TestChangingCaseOnTheWayChangesNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() string {
		return joined(random, 4, "k", "K", "s", "S", "@", "[", "é", "É", "\u212a", "ſ", "Ⱥ", "ⱥ")
	}
	for range 20_000 {
		c, s, texts := []Case{AsItIs, ToLower, ToUpper}[random.IntN(3)], some(), []string{some(), some(), some()}
		part, changed := &Part{c, texts[0]}, c.of(s)
		got := []float64{StartsWithPart(s, part), EndsWithPart(s, part), ContainsPart(s, part), float64(NewSet(c, texts).Index(s))}
		want := []float64{StartsWith(changed, part.Text), EndsWith(changed, part.Text), Contains(changed, part.Text), float64(slices.Index(texts, changed))}
		require.True(t, slices.Equal(want, got), "%q and %q in case %d", s, texts, c)
	}
	part, set := &Part{ToLower, "shop"}, NewSet(ToUpper, []string{"FR"})
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = ContainsPart("Ann@Shop.example", part) + In("fr", set) }))
}

func TestNetworksAgreeWithNetip(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	octets := []string{"0", "1", "10", "10", "25", "26", "128", "255", "256", "01", "1000", ""}
	for _, network := range []string{"10.0.0.0/8", "0.0.0.0/0", "10.10.25.77/17", "10.1.1.1/32", "::/0", "2001:db8::/32", "2001:db8::1/127"} {
		n, err := ParseNetwork(network)
		require.NoError(t, err)
		for range 5000 {
			var parts []string
			for range []int{3, 4, 4, 4, 4, 5}[random.IntN(6)] {
				parts = append(parts, octets[random.IntN(len(octets))])
			}
			s := []string{"", "", "", "::ffff:", "2001:db8::"}[random.IntN(5)] + strings.Join(parts, ".")
			address, bad := netip.ParseAddr(s)
			got, err := InNetwork(s, &n)
			require.True(t, (bad == nil) == (err == nil) && netip.MustParsePrefix(network).Contains(address.Unmap()) == (got == 1), "%s in %s", s, network)
		}
	}
}
