package install

import "testing"

func TestOnlyAPackageManagersCacheIsOne(t *testing.T) {
	for folder, want := range map[string]bool{
		"/home/a/.npm/_npx/1f/node_modules/": true, "/tmp/bunx-1-backtrail/node_modules/": true, "C:/a/pnpm-cache/dlx/1/node_modules/": true,
		"/usr/lib/node_modules/": false, "/home/a/dlx/": false,
	} {
		if isInCache(folder+"backtrail-linux-x64/bin/backtrail") != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
}
