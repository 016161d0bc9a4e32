package portable

import (
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"
)

func TestOnlyItsOwnerCanReadTheStore(t *testing.T) {
	u := newUser(t)
	u.ask("Hello")
	for _, path := range []string{filepath.Dir(u.Store()), u.Store()} {
		descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		check(t, err)
		// These are everyone, all users, and all who have signed in.
		has(t, descriptor.String(), "(A;", "!;WD)", "!;BU)", "!;AU)")
	}
}
