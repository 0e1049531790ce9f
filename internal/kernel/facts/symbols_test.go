package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBeforeFollowsCellsThatChangeMeaning(t *testing.T) {
	var base, s Symbols
	ten := base.OfText("10")
	for text, before := range map[string]bool{"9": true, "11": false, "-1.5": true, "a": false} {
		s.extend(&base)
		assert.Equal(t, before, s.Before(s.OfText(text), ten), text)
	}
}
