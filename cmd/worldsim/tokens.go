package main

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/access"
)

type minted struct {
	Actor string `json:"actor"`
	Token string `json:"token"`
	Link  string `json:"link"`
}

func tokensCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tokens ACTOR", Short: "Add tokens to a file, and print each with a link to the viewer", Args: cobra.ExactArgs(1),
		Example: "  worldsim tokens teacher --role admin\n  worldsim tokens student --count 30 --role admin --confined --worlds 5 --url https://lab.example.org",
	}
	var grant access.Grant
	flags := cmd.Flags()
	path := flags.String("tokens", "tokens.json", "file to add them to")
	count := flags.Int("count", 1, "how many actors to make, numbered from ACTOR-01")
	flags.StringVar((*string)(&grant.Role), "role", string(access.Viewer), "viewer, player, operator or admin")
	flags.BoolVar(&grant.Confined, "confined", false, "let each see only the worlds that it makes, and the shared ones")
	flags.StringSliceVar(&grant.Shared, "share", nil, "ids of worlds that a confined token may read and fork")
	flags.IntVar(&grant.Quotas.Worlds, "worlds", 0, "quota of worlds; 0 is none")
	flags.IntVar(&grant.Quotas.CommandsPerTick, "commands-per-tick", 0, "quota of events for one world at one tick; 0 is none")
	flags.IntVar(&grant.Quotas.CostPerDay, "cost-per-day", 0, "quota of changes, events and ticks in a UTC day; 0 is none")
	readURL, report := urlFlag(cmd, defaultURL, "of the server, for the links"), reportFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		grant.Actor = args[0]
		base, err := readURL()
		if err != nil {
			return err
		}
		grants, err := numbered(grant, *count)
		if err != nil {
			return err
		}
		secrets, err := access.Mint(*path, grants)
		if err != nil {
			return failed(err)
		}
		if base += "/viewer/"; len(grant.Shared) > 0 {
			base += "?world=" + url.QueryEscape(grant.Shared[0])
		}
		var all []minted
		var lines []string
		for i, secret := range secrets {
			link := base + "#token=" + secret // a browser sends no fragment, so it stays out of logs
			all, lines = append(all, minted{grants[i].Actor, secret, link}), append(lines, grants[i].Actor+"\t"+secret+"\t"+link)
		}
		return report(map[string]any{"tokens": all}, "%s", strings.Join(lines, "\n"))
	}
	return cmd
}

func numbered(grant access.Grant, count int) ([]access.Grant, error) {
	const most = 10_000
	switch q := grant.Quotas; {
	case count < 1 || count > most:
		return nil, fmt.Errorf("--count is %d; it must be from 1 to %d", count, most)
	case !slices.Contains(access.Roles(), grant.Role):
		return nil, fmt.Errorf("--role is %q; it must be viewer, player, operator or admin", grant.Role)
	case len(grant.Shared) > 0 && !grant.Confined:
		return nil, fmt.Errorf("--share is %q; it needs --confined, since other tokens see every world", grant.Shared)
	case min(q.Worlds, q.CommandsPerTick, q.CostPerDay) < 0:
		return nil, fmt.Errorf("a quota is %d; each must be 0 or more", min(q.Worlds, q.CommandsPerTick, q.CostPerDay))
	}
	grants := slices.Repeat([]access.Grant{grant}, count)
	for i := 0; count > 1 && i < count; i++ {
		grants[i].Actor += fmt.Sprintf("-%0*d", max(2, len(strconv.Itoa(count))), i+1)
	}
	return grants, nil
}
