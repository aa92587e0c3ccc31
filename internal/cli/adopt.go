package cli

import (
	"context"
	"fmt"

	"streakd/internal/backend"
)

type adoptCommand struct{}

func (adoptCommand) Run(ctx context.Context, p *Program, f *Flags) error {
	options := f.backendOptions()
	options.Adopting = true
	return withBackend(ctx, options, func(b *backend.Backend) error {
		bar, total := p.progress("adopting keys", -1), 0
		err := b.Adopt(ctx, func(keys int) {
			total += keys
			_ = bar.Add(keys)
		})
		_ = bar.Finish()
		if err == nil {
			fmt.Fprintf(p.Stdout, "Adopted. Keys read: %d. Start the gateways with the same flags.\n", total)
		}
		return err
	})
}
