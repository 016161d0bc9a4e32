class Backtrail < Formula
  desc "Gives a coding agent its place back: memory that follows git"
  homepage "{{.Address}}"
  version "{{.Version}}"

  on_macos do
    on_arm do
      url "{{.Address}}/releases/download/v{{.Version}}/backtrail_{{.Version}}_darwin_arm64.tar.gz"
      sha256 "{{.Sums.darwin_arm64}}"
    end
    on_intel do
      url "{{.Address}}/releases/download/v{{.Version}}/backtrail_{{.Version}}_darwin_amd64.tar.gz"
      sha256 "{{.Sums.darwin_amd64}}"
    end
  end

  on_linux do
    on_arm do
      url "{{.Address}}/releases/download/v{{.Version}}/backtrail_{{.Version}}_linux_arm64.tar.gz"
      sha256 "{{.Sums.linux_arm64}}"
    end
    on_intel do
      url "{{.Address}}/releases/download/v{{.Version}}/backtrail_{{.Version}}_linux_amd64.tar.gz"
      sha256 "{{.Sums.linux_amd64}}"
    end
  end

  def install
    bin.install "backtrail"
    doc.install "NOTICES.txt", "README.md", "docs"
  end

  def caveats
    "Run `backtrail init` to set up your agents."
  end

  test do
    system bin/"backtrail", "--db", testpath/"history.db", "note", "Prices are integer cents"
    assert_match "integer cents", shell_output("#{bin}/backtrail --db #{testpath}/history.db search prices")
  end
end
