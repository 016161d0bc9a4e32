//go:build !linux

package sandbox

import "errors"

// OnlyLoopback fails, since only Linux has network namespaces.
func OnlyLoopback() error { return errors.New("this needs Linux, for its network namespaces") }
