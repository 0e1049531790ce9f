package sourcefile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestEditsKeepEveryOtherByte(t *testing.T) {
	const model = "// café\r\n\r// x\n\toutput  y=  1 /* é */+ 2\r\n"
	for name, c := range map[string]struct{ written, given encoding.Encoding }{
		"plain":  {encoding.Nop, nil},
		"marked": {unicode.UTF8BOM, charmap.Windows1252},
		"wide":   {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil},
		"old":    {charmap.Windows1252, charmap.Windows1252},
	} {
		content, _ := c.written.NewEncoder().Bytes([]byte(model))
		file, err := Read("m.fzr", bytes.NewReader(content), c.given)
		require.NoError(t, err, name)
		source := file.Syntax.Source
		one, two := strings.Index(source.Text, "1"), strings.Index(source.Text, "2")
		got, err := Edited(content, c.given, []Edit{{source.At(one, one+1), "10"}, {source.At(two, two+1), "`ü`"}})
		require.NoError(t, err, name)
		want, _ := c.written.NewEncoder().String(strings.NewReplacer("1", "10", "2", "`ü`").Replace(model))
		assert.Equal(t, want, string(got), name)
	}
}

func TestEditsLoseNothing(t *testing.T) {
	stray, err := Edited([]byte("// \xff"), nil, []Edit{{Text: " "}})
	require.NoError(t, err)
	assert.Equal(t, " // \xff", string(stray))
	_, err = Edited([]byte("\xff\xfe\x00\xd8"), nil, nil)
	require.ErrorContains(t, err, "would be lost")
	_, err = Edited(nil, charmap.Windows1252, []Edit{{Text: "ж"}})
	assert.ErrorContains(t, err, "lacks a letter")
}
