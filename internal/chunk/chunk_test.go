package chunk

import (
	"strings"
	"testing"
)

func TestLargeBlocksAreCutAndSecretsAreNot(t *testing.T) {
	chunks := Markdown("n", "# T\n\nSetext\n---\n\n```go\n"+strings.Repeat("# a comment in code\n", 1500)+"```\n\n<private>\n"+strings.Repeat("hush\n\n", 3000)+"</private>").Chunks
	for _, chunk := range chunks {
		if !strings.HasPrefix(chunk, "T > Setext\n") || strings.Count(chunk, "```") != 2 || len(chunk) > 2*fullChunk || strings.Contains(chunk, "hush") {
			t.Errorf("got %d bytes: %.80q", len(chunk), chunk)
		}
	}
	if len(chunks) < 5 {
		t.Errorf("got %d chunks", len(chunks))
	}
}

func TestFrontMatterIsNoHeading(t *testing.T) {
	if d := Markdown("a.md", "--- \ntitle: x \n--- \n# Guide\n\ntext"); d.Title != "Guide" || len(d.Outline) > 0 {
		t.Errorf("got %q", d)
	}
}
