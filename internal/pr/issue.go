package pr

// An Issue is one that a pull request says it closes. Its text is untrusted.
type Issue struct {
	Address Address
	Title   string
	Body    string
}
