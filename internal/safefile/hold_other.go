//go:build !unix || aix || solaris

package safefile

import (
	"os"
	"runtime"
)

func hold(*os.File) {}

func removeUnlessHeld(path string) {
	if runtime.GOOS == "windows" { // which removes no file that is open
		_ = os.Remove(path)
	}
}
