package paths

import "strings"

// These read the paths of Windows on any system, since a transcript may come from there.

// IsWindows reports whether a path begins with a drive letter or a server's name.
func IsWindows(path string) bool { return hasDrive(path) || strings.HasPrefix(path, `\\`) }

func hasDrive(path string) bool {
	return len(path) >= 3 && isLetter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// slashed returns a Windows path with forward slashes and a capital drive letter.
func slashed(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if server, isUNC := strings.CutPrefix(path, "//?/UNC/"); isUNC {
		return "//" + server
	}
	if path = strings.TrimPrefix(path, "//?/"); hasDrive(path) {
		return strings.ToUpper(path[:1]) + path[1:]
	}
	return path
}

// onWindows also takes the spellings of a file URL, /C:/Work, and of Git Bash, /c/Work.
func onWindows(path string) string {
	path = slashed(path)
	rest, isRooted := strings.CutPrefix(strings.TrimPrefix(path, "/cygdrive"), "/")
	drive, below, _ := strings.Cut(rest, "/")
	if drive = strings.TrimSuffix(drive, ":"); isRooted && len(drive) == 1 && isLetter(drive[0]) {
		return strings.ToUpper(drive) + ":/" + below
	}
	return path
}

// FromWindows returns a path of a Windows machine as another system should see it, as in /C:/Work/Shop.
// That is absolute, and leads nowhere. A relative path stays relative.
func FromWindows(path string) string {
	switch path = slashed(path); {
	case hasDrive(path):
		return "/" + path
	case strings.HasPrefix(path, "//"):
		return "/UNC:" + path[1:]
	case hasDrive(strings.TrimPrefix(path, "/")):
		return "/" + slashed(path[1:])
	}
	return path
}

// IsFromWindows reports whether [FromWindows] returned an absolute path.
func IsFromWindows(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return strings.HasPrefix(path, "/") && (top == "UNC:" || hasDrive(top+"/"))
}

// InSmallLetters returns a result of [FromWindows] with all below its drive in small letters.
func InSmallLetters(path string) string {
	drive, below, hasMore := strings.Cut(path, ":")
	if !hasMore {
		return path
	}
	return drive + ":" + strings.ToLower(below)
}

// Respelled returns a path that lies in a folder, in whatever case, with that folder's spelling.
func Respelled(path, folder string) string {
	if len(path) >= len(folder) && strings.EqualFold(path[:len(folder)], folder) && IsWithin(folder+path[len(folder):], folder) {
		return folder + path[len(folder):]
	}
	return path
}
