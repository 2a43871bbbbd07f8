package supervisor

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/hooks"
	"github.com/supervise/supervise/internal/paths"
	"github.com/supervise/supervise/profiles"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/supervisor/internal/gitrepo"
)

// Review judges work that was done without supervise.
type Review struct {
	Policy    *profiles.Policy
	Controls  profiles.Controls
	Workspace string
}

const unaskedLimit = "whether a person was asked cannot be seen, so what only needs approval counts as allowed"

// Branch judges what differs between the work tree and its merge base with a git ref.
func (r Review) Branch(base string) (*audit.Report, error) {
	changes, err := gitrepo.Changes(r.Workspace, base)
	if err != nil {
		return nil, err
	}
	j := r.begin("unknown", []string{"review", "--base", base},
		"a diff shows no commands, hosts or tools, no ignored files, nothing outside the workspace or in .git, and no change that was taken back",
		"it does not show who made a change")
	for _, c := range changes {
		for _, a := range writesOf(c) {
			j.judge(a, "it differs from "+base, false)
		}
		if c.From != "" {
			j.keep(j.record.Changed(c.From, c.Before, nil))
			c.Before = nil
		}
		j.keep(j.record.Changed(c.Path, c.Before, c.After))
	}
	return j.close()
}

// writesOf gives the writes that would make a change.
func writesOf(c gitrepo.Change) []action.Action {
	a := action.Action{Kind: action.Write, Path: c.Path, Op: action.Modify, Type: action.Regular, Exists: c.Before != nil}
	if c.After != nil && c.After.Mode&fs.ModeSymlink != 0 {
		a.Type, a.Other = action.Symlink, string(c.After.Data)
	}
	switch {
	case c.From != "":
		from := a
		from.Op, from.Path, from.Other = action.MoveFrom, c.From, c.Path
		a.Op, a.Other, a.Exists = action.MoveTo, c.From, false
		return []action.Action{from, a}
	case c.After == nil:
		a.Op = action.Remove
	case c.Before == nil:
		a.Op = action.Create
	case slices.Equal(c.Before.Data, c.After.Data):
		a.Op = action.Metadata
	}
	return []action.Action{a}
}

// Transcript judges the tool calls in a transcript of Claude Code or Codex.
func (r Review) Transcript(path string) (*audit.Report, error) {
	transcript, err := hooks.ReadTranscript(path)
	if err != nil {
		return nil, err
	}
	limits := []string{"the agent wrote this transcript itself, and it shows tool calls, not what the commands in them wrote or reached"}
	for _, skipped := range transcript.Skipped {
		limits = append(limits, "skipped: "+skipped)
	}
	elsewhere := transcript.Dir != "" && !paths.Within(r.Workspace, filepath.Clean(transcript.Dir))
	if elsewhere {
		limits = append(limits, "the agent worked in "+transcript.Dir+", which is judged as if it were this workspace")
	}
	r.Policy = r.Policy.With(profiles.Agent{ReadsByShell: transcript.Agent != "claude"})
	j := r.begin(transcript.Agent, []string{"review", "--transcript", path}, limits...)
	repeats := map[digest]int{}
	for _, call := range transcript.Calls {
		a := call.Action
		if a.Process.Name = transcript.Agent; elsewhere {
			a.Path, a.Other, a.Dir = r.rebase(a.Path, transcript.Dir), r.rebase(a.Other, transcript.Dir), r.rebase(a.Dir, transcript.Dir)
		}
		key, limit := repeatKey(a), r.Policy.Limits().Repeats
		if repeats[key]++; repeats[key] == limit+1 {
			j.find(a, r.Policy.Exceeded(profiles.LoopGuard, limit), call.Evidence, call.Failed)
		}
		j.judge(a, call.Evidence, call.Failed)
	}
	return j.close()
}

func (r Review) rebase(path, dir string) string {
	if relative, ok := paths.Below(filepath.Clean(dir), filepath.Clean(path)); ok {
		return filepath.Join(r.Workspace, relative)
	}
	return path
}

// Committed gives a reader for the workspace's files as they are in a commit, for [profiles.Options].Pinned.
func Committed(workspace, ref string) func(relative string) ([]byte, error) {
	return func(relative string) ([]byte, error) { return gitrepo.Show(workspace, ref, relative) }
}
