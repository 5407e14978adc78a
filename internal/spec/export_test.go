package spec

// A SettingDoc describes a setting for the manual.
type SettingDoc struct {
	Name         string
	Default      string // as written in HCL; empty if there is none
	Help         string // in Markdown
	ShapesDrafts bool   // a change holds the drafts that were made before it
}

// RepositorySettings describes the settings of a defaults or repository block, apart
// from account, reviewer and the checks block.
func RepositorySettings() []SettingDoc { return new(Settings).table().docs() }

// CheckSettings describes the settings of a checks block.
func CheckSettings() []SettingDoc { return new(Checks).table().docs() }

func (t table) docs() []SettingDoc {
	docs := make([]SettingDoc, len(t))
	for i, r := range t {
		docs[i] = SettingDoc{Name: r.name, Default: r.initial, Help: r.help, ShapesDrafts: r.digest.shapesDrafts}
	}
	return docs
}
