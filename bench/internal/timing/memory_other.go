//go:build !linux

package timing

import "os"

// PeakBytes is measured only on Linux.
func PeakBytes(*os.ProcessState) int64 { return 0 }

// ForgetPeak does nothing here.
func ForgetPeak() {}
