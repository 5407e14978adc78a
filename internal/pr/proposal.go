package pr

// LessonKind says why a finding has something to teach.
type LessonKind string

// The kinds of lesson.
const (
	WasMissed    LessonKind = "added" // the user had to write it
	WasDropped   LessonKind = "dropped"
	WasWithdrawn LessonKind = "withdrawn"
	WasReworded  LessonKind = "reworded"
	WasDismissed LessonKind = "dismissed" // this is not the user's own judgement
)

// A Lesson is a finding from which the reviewer could learn. Its text is untrusted.
type Lesson struct {
	Finding

	Address Address
	Kind    LessonKind
	Thread  FindingThread
}

// A Proposal is a change to a repository's learnings that a model suggests.
type Proposal struct {
	Add      string   // a whole line; empty if it only retires lines
	Remove   []string // whole lines
	Why      string
	Evidence []Lesson
}
