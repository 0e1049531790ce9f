package docs_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func manual(t *testing.T) string {
	t.Helper()
	var all strings.Builder
	for _, path := range pages(t) {
		all.WriteString(read(t, path))
	}
	return all.String()
}

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// Each command is listed in commands.md, and each of its flags is on some page.
func checkFlagsAreDocumented(t *testing.T, binary string) {
	all, list := manual(t), read(t, "commands.md")
	_, help, _ := strings.Cut(run(t, ".", binary, "--help"), "Commands:")
	commands := matches(`(?m)^  ([a-z]+) `, help)
	require.Contains(t, commands, "run")
	for _, command := range commands {
		if command == "help" {
			continue
		}
		assert.Contains(t, list, "`fzr "+command)
		for _, flag := range matches(`(?m)^ +(?:-\w, )?(--[a-z-]+)`, run(t, ".", binary, command, "--help")) {
			assert.True(t, regexp.MustCompile(flag+`\b`).MatchString(all), "no page has fzr %s %s", command, flag)
		}
	}
}

// A repl fence is a session. From a pipe it prints the same, less the prompts.
func checkSessions(t *testing.T, dir, binary string) {
	sessions := fences(t, "commands.md", "repl")
	require.NotEmpty(t, sessions)
	for _, f := range sessions {
		command, session, _ := strings.Cut(f.text, "\n")
		cmd := exec.CommandContext(t.Context(), binary, words(command)[2:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(strings.Join(matches(`(?m)^fzr> (.*\n)`, session), ""))
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, regexp.MustCompile(`(?m)^fzr> .*\n`).ReplaceAllString(session, ""), string(out), f.place)
	}
}

func TestEveryDiagnosticCodeIsListed(t *testing.T) {
	page, codes := read(t, "diagnostics.md"), map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" && !strings.HasSuffix(path, "_test.go") {
			for _, code := range matches(`(?:Errorf|[wW]arn\w*)\([^"`+"`"+`\n]+, "([a-z]+)", `, read(t, filepath.Join("..", path))) {
				codes[code] = true
			}
		}
		return err
	}))
	require.Contains(t, codes, "gap")
	for code := range codes {
		assert.True(t, strings.Contains(page, "\n### "+code+"\n") || strings.Contains(page, "[`"+code+"`]("), "diagnostics.md lacks %s", code)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, path := range pages(t) {
		for _, link := range matches(`\]\(([^):\s]+)\)`, fencePattern.ReplaceAllString(read(t, path), "")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); assert.NoError(t, err, path) && anchor != "" {
				assert.Contains(t, anchors(read(t, target)), anchor, "%s links to %s", path, link)
			}
		}
	}
}

func anchors(page string) (list []string) {
	for _, heading := range matches(`(?m)^#+ (.*)`, page) {
		list = append(list, strings.Map(func(r rune) rune {
			switch {
			case r == ' ' || r == '-':
				return '-'
			case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
				return unicode.ToLower(r)
			}
			return -1
		}, heading))
	}
	return list
}
