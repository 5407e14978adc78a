package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

func learnCommand(ui *console) *cobra.Command {
	var request reconcile.Request
	var all, list, suggest, again bool
	c := &cobra.Command{
		Use:   `learn [ADDRESS] ["CORRECTION"]`,
		Short: "Add, list or get suggestions for the lines that later reviews follow",
		Long: "Add a correction for later reviews to follow. With -suggest, a model reads the findings that were dropped, withdrawn, " +
			"dismissed or reworded, and the comments that you added. It proposes lines, and you accept or decline each one.",
		Example: "  mergelens learn acme/api \"Handlers may panic: the router recovers.\"\n  mergelens learn -all \"Do not ask for comments.\"\n" +
			"  mergelens learn -suggest acme/api\n  mergelens learn -list",
		Args: arguments(0, 2),
		RunE: func(c *cobra.Command, args []string) error {
			ctx := c.Context()
			switch request.Targets = args; {
			case again && !suggest:
				return errors.New("-again goes only with -suggest")
			case !list && !suggest:
				return addLearning(ctx, ui, request, all, args)
			case list && suggest:
				return errors.New("give only one of -list and -suggest")
			case all || len(args) > 1:
				return errors.New("-list and -suggest take one address, or none for every repository; they take no correction and no -all")
			case list:
				return listLearnings(ctx, ui, request)
			default:
				return withSession(ctx, ui, func(s *app.Session) error { return suggestLearnings(ctx, ui, s, request, again) })
			}
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &request.Account)
	c.Flags().BoolVar(&all, "all", false, "add it for every repository")
	c.Flags().BoolVar(&list, "list", false, "show the lines in force, with their files")
	c.Flags().BoolVar(&suggest, "suggest", false, "have the reviewer propose lines, and ask about each")
	c.Flags().BoolVar(&again, "again", false, "with -suggest, forget what was read and declined before")
	return c
}

func addLearning(ctx context.Context, ui *console, request reconcile.Request, all bool, args []string) error {
	if len(args) == 0 || len(args) == 1 && !all || strings.TrimSpace(args[len(args)-1]) == "" {
		return errors.New(`give an address and the correction in quotes, or -all and the correction; -list shows the lines, and -suggest proposes some`)
	}
	correction := args[len(args)-1]
	request.Targets = args[:len(args)-1]
	file, err := ui.app.Learn(ctx, request, all, correction)
	if err != nil {
		return err
	}
	err = ui.print(struct {
		view.Versioned
		File string `json:"file"`
	}{File: file}, func(t view.Text) { t.Say("Added to %s.", file) })
	if err != nil {
		return err
	}
	var repository pr.Address // zero for all of them
	if !all {
		if repository, err = ui.app.TargetRepository(ctx, request); err != nil {
			return err
		}
	}
	return offerLike(ctx, ui, repository, correction)
}

func listLearnings(ctx context.Context, ui *console, request reconcile.Request) error {
	sources, err := ui.app.Learnings(ctx, request)
	if err != nil {
		return err
	}
	return ui.print(jsondoc.OfLearnings(sources), func(t view.Text) { t.Learnings(sources) })
}
