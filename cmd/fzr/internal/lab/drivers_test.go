//go:build !race

package lab

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/websocket"
)

// A driver works the one tab of a browser.
type driver interface {
	navigate(url string) error
	evaluate(expression string) (string, error) // whose value is a string, or a promise of one
	keys(text string) error                     // with those of package kb
	drag(fromX, fromY, toX, toY float64) error
	resize(width, height int) error
	faults() []string // that the page has logged since the last call
}

// drivers start each program, with a folder for what it downloads.
var drivers = map[string]func(t *testing.T, path, downloads string) driver{"chromium": startChromium, "firefox-esr": startFirefox}

type chromium struct {
	ctx    context.Context
	mutex  sync.Mutex
	logged []string
}

func startChromium(t *testing.T, path, downloads string) driver {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(release)
	ctx, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	require.NoError(t, chromedp.Do(ctx))
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	require.NoError(t, err)

	c, messages := &chromium{ctx: ctx}, chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				c.mutex.Lock()
				c.logged = append(c.logged, fmt.Sprint(message))
				c.mutex.Unlock()
			}
		}
	}()
	return c
}

func (c *chromium) do(step chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, step)
}

func (c *chromium) navigate(url string) error { return c.do(chromedp.Navigate(url)) }

func (c *chromium) evaluate(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (c *chromium) keys(text string) error { return c.do(chromedp.KeyEvent(text)) }

func (c *chromium) drag(fromX, fromY, toX, toY float64) error {
	return c.do(chromedp.DragAndDropXY(fromX, fromY, toX, toY))
}

func (c *chromium) resize(width, height int) error {
	return c.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c *chromium) faults() (logged []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	logged, c.logged = c.logged, nil
	return logged
}

// firefox speaks WebDriver BiDi.
type firefox struct {
	socket *websocket.Conn
	calls  int
	tab    string
	logged []string
}

type object = map[string]any

func startFirefox(t *testing.T, path, downloads string) driver {
	const origin = "http://127.0.0.1"
	profile, preferences := t.TempDir(), ""
	for name, value := range (object{
		"browser.download.folderList": 2, "browser.download.dir": downloads, "browser.download.alwaysOpenPanel": false,
		"network.dns.disabled": true, "network.proxy.type": 0, // it needs no other host
		"fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false, // nor a process for each page
	}) {
		preferences += fmt.Sprintf("user_pref(%q, %#v);\n", name, value)
	}
	write(t, filepath.Join(profile, "user.js"), preferences)
	cmd := exec.Command(path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	ended := make(chan struct{})
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended // its children hold the pipe, and write to the profile until they end
		_ = cmd.Wait()
	})
	address, found := "", false
	for lines := bufio.NewScanner(log); !found && lines.Scan(); {
		_, address, found = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, log)
	}()

	f := &firefox{}
	f.socket, err = websocket.Dial(address+"/session", "", origin)
	require.NoError(t, err)
	t.Cleanup(func() { f.socket.Close() })
	var tab struct{ Context string }
	require.NoError(t, f.call("session.new", object{"capabilities": object{}}, nil))
	require.NoError(t, f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil))
	require.NoError(t, f.call("browsingContext.create", object{"type": "tab"}, &tab))
	f.tab = tab.Context
	return f
}

// call sends a command, and notes the events that come before its answer.
func (f *firefox) call(method string, params object, result any) error {
	f.calls++
	if err := f.socket.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	err := websocket.JSON.Send(f.socket, object{"id": f.calls, "method": method, "params": params})
	for err == nil {
		var reply struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Type, Level, Text string }
		}
		switch err = websocket.JSON.Receive(f.socket, &reply); {
		case strings.HasPrefix(reply.Params.Text, "downloadable font: download failed"): // its page or its lab has gone
		case reply.Params.Type == "javascript" && reply.Params.Level == "error":
			f.logged = append(f.logged, reply.Params.Text)
		case reply.ID != f.calls:
		case reply.Error != "":
			return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
	return err
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", expression, answer.ExceptionDetails.Text)
	}
	return answer.Result.Value, err
}

var webDriverKeys = strings.NewReplacer(kb.Backspace, "\uE003", kb.Tab, "\uE004", kb.Enter, "\uE006", "\n", "\uE006", kb.Escape, "\uE00C", kb.End, "\uE010",
	kb.Home, "\uE011", kb.ArrowLeft, "\uE012", kb.ArrowUp, "\uE013", kb.ArrowRight, "\uE014", kb.ArrowDown, "\uE015", kb.Delete, "\uE017")

func (f *firefox) keys(text string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(text) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f *firefox) drag(fromX, fromY, toX, toY float64) error {
	return f.perform("pointer", object{"type": "pointerMove", "x": fromX, "y": fromY}, object{"type": "pointerDown", "button": 0},
		object{"type": "pointerMove", "x": toX, "y": toY}, object{"type": "pointerUp", "button": 0})
}

func (f *firefox) perform(device string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) faults() (logged []string) {
	logged, f.logged = f.logged, nil
	return logged
}
