package proc

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxBatchLine is the longest command line that cmd.exe takes, in UTF-16 units.
const maxBatchLine = 8191

// batchCommandLine returns the command line on which cmd.exe runs a batch file, such
// as the claude.cmd that npm installs. The quoting of os/exec does not do for that:
// cmd.exe drops the line's outer quotes, and acts on & and % in what is left.
func batchCommandLine(argv []string) (string, error) {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = quoteForBatch(arg)
	}
	line := `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(quoted, " ") + `"`
	if strings.ContainsAny(line, "\r\n") || len(utf16.Encode([]rune(line))) > maxBatchLine {
		return "", fmt.Errorf("%s is a batch file, so its arguments can have no line break and at most %d characters; name the program that it starts",
			argv[0], maxBatchLine)
	}
	return line, nil
}

var (
	plainArgument = lazy.Compile(`^[\w./:@+\\-]+$`)
	beforeQuote   = lazy.Compile(`(\\+)("|$)`)
)

// quoteForBatch leaves a plain word bare, since a batch file sees the quotes in %1.
// No character escapes a percent sign, so an expansion to nothing follows it, which
// keeps it from starting a variable's name.
func quoteForBatch(arg string) string {
	if plainArgument.Get().MatchString(arg) {
		return arg
	}
	arg = beforeQuote.Get().ReplaceAllString(arg, "$1$1$2")
	return `"` + strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`).Replace(arg) + `"`
}
