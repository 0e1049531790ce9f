// Package safefile is the former place of the kernel of that name.
package safefile

import "github.com/fzr-lang/fzr/internal/kernel/safefile"

// Temporary is the kernel's.
var Temporary = safefile.Temporary
