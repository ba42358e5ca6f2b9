package fleet

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

func TestOpenRerunUpdateAndWithdraw(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		content := chart("web", "a: typo\nb: ignored\n")
		for _, template := range []string{".github/PULL_REQUEST_TEMPLATE.md", ".gitlab/merge_request_templates/Default.md"} {
			content[template] = "- [x] I have read the guide\n"
		}
		person := b.Seed(t, b.repo, "release/v2", content)
		b.options.Draft, b.options.Labels, b.options.Reviewers = true, []string{"charts", "robot"}, []string{forgetest.Person}

		entry := b.run(Opened)[0]
		pull := b.pulls(forge.Open)
		equal(t, "number", entry.Number, pull.Number)
		equal(t, "pull request", fmt.Sprintln(pull.Title, pull.Branch, pull.Base, pull.Draft, pull.Labels, pull.Reviewers),
			"Fix the templates of web (words) chartmod/fix release/v2 true [charts robot] [person]\n")
		contains(t, pull.Body, "Mends 2 lines.", "- [ ] I have read the guide")
		person.Git("fetch", "--quiet")
		equal(t, "commits", person.Git("log", "--format=%an: %s%(trailers:key=Signed-off-by)", "HEAD..origin/chartmod/fix"),
			"bot: Fix the templates of web (words): changes of behaviour\n"+
				"bot: Fix the templates of web (words): mechanical changes")
		equal(t, "first commit", person.Git("show", "origin/chartmod/fix~:web/pod.yaml"), "a: mended\nb: ignored")
		equal(t, "second commit", person.Git("show", "origin/chartmod/fix:web/pod.yaml"), "a: mended\nb: obeyed")
		b.idle(Unchanged)
		b.status(Open)

		person.Push(files{"README.md": "The base moves, but the result is the same.\n"})
		b.idle(Unchanged)

		pull.Title, pull.Body = "A better title", "A note.\r\n"+strings.Replace(pull.Body, "[ ]", "[x]", 1)
		b.Edit(t, b.repo, pull)
		person.Push(chart("web", "a: typo\nb: ignored\nc: typo\n"))
		b.run(Updated)
		pull = b.pulls(forge.Open)
		equal(t, "a person's title, on a draft", fmt.Sprintln(pull.Title, pull.Draft, pull.Labels),
			"A better title true [charts robot]\n")
		contains(t, pull.Body, "A note.", "Mends 3 lines.", "- [x] I have read the guide")
		person.Git("fetch", "--quiet")
		equal(t, "base", person.Git("rev-parse", "origin/chartmod/fix~2"), person.Git("rev-parse", "HEAD"))
		b.idle(Unchanged)

		person.Push(chart("web", "a: by hand\n"))
		b.run(Closed)
		b.pulls(forge.Closed)
		b.idle(Clean)
		equal(t, "reason", b.status(Closed)[0].Reason, "nothing was left to fix")

		// No person has said no, so the fault's return is a new pull request.
		person.Push(chart("web", "a: typo\n"))
		b.run(Opened)
		b.pulls(forge.Closed, forge.Open)
	})
}

func TestPersonsCommitIsLeftAlone(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.run(Opened)
		person.Switch(DefaultBranch)
		person.Push(files{"NOTES": "mine\n"})
		person.Switch("main")
		person.Push(chart("web", "a: another typo\n"))
		contains(t, b.idle(LeftAlone)[0].Reason, "someone else has pushed")
		forgetest.Eventually(t, func() error {
			if entries, err := Status(t.Context(), b.client(), b.options); err != nil || entries[0].Outcome != Conflicting {
				return fmt.Errorf("want a conflict, got %+v, %w", entries, err)
			}
			return nil
		})

		person.Push(chart("web", "a: by hand\n"))
		b.idle(LeftAlone)
	})
}

func TestRewrittenBranchIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, rewrite := range map[string][]string{
		"amended":             {"commit", "--amend", "--no-edit"},
		"reworded":            {"commit", "--amend", "--message=Mine"},
		"last commit dropped": {"reset", "--hard", "HEAD~"},
		"rebased":             {"rebase", "origin/main"},
		"base merged in":      {"merge", "--no-edit", "origin/main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, forge.GitHub)
			person := b.seed(chart("web", "a: typo\nb: ignored\n"))
			b.run(Opened)
			person.Push(chart("db", "a: typo\n"))
			person.Switch(DefaultBranch)
			person.Git(rewrite...)
			person.Git("push", "--force", "origin", "HEAD")
			b.idle(LeftAlone)
		})
	}
}

func TestClosedChangeIsNotOfferedAgain(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\nb: typo\n"))
		b.run(Opened)
		b.close(b.pulls(forge.Open))
		equal(t, "number", b.idle(Declined)[0].Number, 1)
		b.status(Closed)

		person.Git("push", "origin", "--delete", DefaultBranch)
		person.Push(chart("web", "# Lines move, and one is mended by hand.\na: by hand\nb: typo\n"))
		b.idle(Declined)

		person.Push(chart("db", "c: typo\n"))
		b.run(Opened)
		b.pulls(forge.Closed, forge.Open)
		b.status(Open)
	})
}

func TestAfterAMerge(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.run(Opened)
		person.Switch(DefaultBranch)
		person.Push(files{"NOTES": "Merged with the rest.\n"})
		b.Merge(t, b.repo, 1)
		b.idle(Clean)
		b.status(Merged)

		person.Switch("main")
		person.Push(chart("web", "a: typo\n"))
		contains(t, b.idle(Declined)[0].Reason, "undone")

		// The old branch is still there. A commit that was never merged keeps it safe.
		person.Push(chart("db", "b: typo\n"))
		person.Switch(DefaultBranch)
		person.Push(files{"NOTES": "Pushed after the merge.\n"})
		b.idle(LeftAlone)
		person.Git("push", "--force", "origin", "HEAD~:"+DefaultBranch)
		b.run(Opened)
		b.pulls(forge.Merged, forge.Open)
	})
}

func TestFork(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		b.use(forgetest.Person + "/" + b.org)
		person := b.seed(chart("web", "a: typo\n"))
		b.Create(t, forgetest.Bot+"/"+b.org, "main") // the fork's name is taken
		contains(t, b.run(Failed)[0].Reason, "git push")

		b.options.Fork, b.options.DryRun = true, true
		b.idle(Opened)
		b.options.DryRun = false
		b.run(Opened)
		contains(t, b.pulls(forge.Open).Head, forgetest.Bot+"/")
		b.idle(Unchanged)
		b.status(Open)

		// The fork now lacks two commits, which a shallow clone cannot give it.
		person.Git("commit", "--allow-empty", "--message=One")
		person.Push(chart("web", "a: typo\nb: typo\n"))
		b.run(Updated)
		b.close(b.pulls(forge.Open))
		b.idle(Declined)
	})
}

func TestCopiedMarkerDoesNotMakeAPullRequestOurs(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.options.DryRun = true
		body := b.idle(Opened)[0].Body
		b.options.DryRun = false
		copied := forgetest.Person + "/copy"
		b.Create(t, copied, "main")
		person.Git("push", b.Remote(copied), "HEAD:refs/heads/"+DefaultBranch)
		b.Open(t, b.repo, forgetest.Pull{Title: "Copy", Body: body, Head: copied, Branch: DefaultBranch, Base: "main"})
		b.close(b.pulls(forge.Open))
		b.run(Opened)
	})
}

func TestLinksOtherPullRequestsOnTheSameFiles(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		for i, content := range []files{{"README.md": "elsewhere\n"}, {"a": "1", "b": "2", "web/pod.yaml": "a: theirs\n"}} {
			branch := fmt.Sprint("theirs", i)
			person.Git("checkout", "-b", branch, "main")
			person.Push(content)
			b.Open(t, b.repo, forgetest.Pull{Title: "@everyone, this closes #9", Branch: branch, Base: "main"})
		}
		b.run(Opened)
		_, related, _ := strings.Cut(parseBody(b.pulls(forge.Open, forge.Open, forge.Open).Body).report, "the same files\n\n")
		equal(t, "links", related, "- "+b.client().Link(2)+" (1 file in common)")
		b.idle(Unchanged) // on a stand-in, it is on the second page
	})
}

func TestPerChart(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("stable/web", "a: typo\n"))
		person.Push(chart("incubator/web", "a: ignored\n"))
		person.Push(chart("stable/db", "a: typo\n"))
		b.options.PerChart = true
		forgetest.Eventually(t, func() error { // Gitea calls a repository empty for some seconds after its first push
			if entries, err := Status(t.Context(), b.client(), b.options); err != nil || entries[0].Outcome == Skipped {
				return errors.Join(err, fmt.Errorf("the status is %+v", entries))
			}
			return nil
		})
		b.status(None)
		entries := b.run(Opened, Opened, Opened)
		person.Git("fetch", "--quiet")
		for _, entry := range entries {
			equal(t, entry.Branch, person.Git("diff", "--name-only", "HEAD", "origin/"+entry.Branch), entry.Chart+"/pod.yaml")
		}
		b.idle(Unchanged, Unchanged, Unchanged)

		b.Merge(t, b.repo, entries[0].Number)
		person.Switch("main")
		person.Git("rm", "-r", "stable/db")
		person.Push(nil)
		b.run(Closed, Unchanged)
		b.status(Merged, Closed, Open)
	})
}

func TestBrokenChartIsNotTakenForMended(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		person.Push(chart("db", "broken\n"))
		b.run(Opened)
		person.Push(chart("web", "a: typo\nbroken\n"))
		contains(t, b.idle(LeftAlone)[0].Reason, "the chart in web")
		person.Push(chart("web", "a: by hand\n"))
		b.run(Closed)
	})
}

func TestEditedMarker(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		b.run(Opened)
		pull := b.pulls(forge.Open)
		pull.Body = `<!-- chartmod:begin {"version":2,"mends":[]} -->`
		b.Edit(t, b.repo, pull)
		contains(t, b.idle(LeftAlone)[0].Reason, "a later chartmod")

		pull.Body = "All my own words."
		b.Edit(t, b.repo, pull)
		b.run(Updated)
		contains(t, b.pulls(forge.Open).Body, "Mends 1 lines.", "All my own words.")
		b.idle(Unchanged)

		b.close(pull)
		b.idle(Declined)
	})
}

func TestSignoffUpdatesTheCommits(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\nb: ignored\n"))
		b.options.Branch, b.options.Title = "charts/mend", "fix({{.Charts}}): {{.Patterns}}"
		b.run(Opened)
		b.options.Signoff = true
		b.run(Updated)
		b.idle(Unchanged)
		person.Git("fetch", "--quiet")
		format := "--format=%(trailers:key=Signed-off-by,valueonly,separator=)"
		equal(t, "trailers", person.Git("log", format, "HEAD..origin/charts/mend"),
			"bot <bot@example.com>\nbot <bot@example.com>")
		equal(t, "title", b.pulls(forge.Open).Title, "fix(web): words")
	})
}

func TestLongReportIsCutToTheLimit(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		var text strings.Builder
		for i := range 4000 {
			fmt.Fprintf(&text, "key%d: typo\n", i)
		}
		content := chart("web", text.String())
		content["docs/pull_request_template.md"] = "The template stays."
		b.seed(content)
		b.run(Opened)
		pull := b.pulls(forge.Open)
		if len(pull.Body) < 65000 || len(pull.Body) > 65536 || !strings.HasSuffix(pull.Body, "The template stays.") {
			t.Errorf("the body has %d bytes and ends in %q", len(pull.Body), pull.Body[len(pull.Body)-40:])
		}
		b.close(pull)
		b.idle(Declined)
	})
}
