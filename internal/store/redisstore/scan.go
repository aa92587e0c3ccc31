package redisstore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"streakd/internal/layout"
	"streakd/internal/store"
)

const (
	keysPerScan  = 1000
	usersPerPage = 250
)

// Cursors is how far a scan has come on each master, by run_id: a cursor means nothing to another run.
type Cursors map[string]uint64

// Page is one step of a scan.
type Page struct {
	// Keys are the records' keys that can be served in place.
	Keys []layout.ParsedKey
	// Untagged are month keys on a cluster that lack the hash tag.
	Untagged []layout.ParsedKey
	// Resume makes a later scan go on after this page.
	Resume Cursors
}

// Users lists each of the page's users once.
func (p *Page) Users() []string {
	users := make([]string, len(p.Keys))
	for i, key := range p.Keys {
		users[i] = key.User
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// Scan visits every key under the prefix at least once, one page at a time.
func (s *Store) Scan(ctx context.Context, from Cursors, visit func(*Page) error) error {
	var oneAtATime sync.Mutex
	cursors := Cursors{}
	maps.Copy(cursors, from)
	return s.eachMaster(ctx, func(ctx context.Context, master redis.Cmdable) error {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		info, err := master.Info(ctx, "server").Result()
		if err != nil {
			return unavailable(err)
		}
		for run := serverInfo(info).value("run_id"); ; {
			keys, next, err := master.Scan(ctx, cursors[run], s.keys.Pattern(), keysPerScan).Result()
			if err != nil {
				return unavailable(err)
			}
			cursors[run] = next
			if err := visit(s.newPage(keys, cursors)); err != nil || next == 0 {
				return err
			}
		}
	})
}

func (s *Store) newPage(keys []string, resume Cursors) *Page {
	page := &Page{Resume: resume}
	for _, key := range keys {
		if parsed, ok := s.keys.Parse(key); ok {
			page.Keys = append(page.Keys, parsed)
		} else if parsed, ok := s.keys.Untagged().Parse(key); ok && parsed.IsMonth {
			page.Untagged = append(page.Untagged, parsed)
		}
	}
	return page
}

// Users has to hold every id in memory, because SCAN has no order and repeats itself.
func (s *Store) Users(ctx context.Context, visit func(users []string) error) error {
	seen := map[string]struct{}{}
	err := s.Scan(ctx, nil, func(page *Page) error {
		for _, key := range page.Keys {
			seen[key.User] = struct{}{}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for users := range slices.Chunk(slices.Sorted(maps.Keys(seen)), usersPerPage) {
		if err := visit(users); err != nil {
			return err
		}
	}
	return nil
}

// Foreign tells what kinds of month keys another program has left.
type Foreign struct{ InPlace, Untagged bool }

var errFarEnough = errors.New("the scan has gone far enough")

// FindForeign looks for month keys of users who have no head, through at most so many pages.
func (s *Store) FindForeign(ctx context.Context, pages int) (Foreign, error) {
	var found Foreign
	err := s.Scan(ctx, nil, func(page *Page) error {
		found.Untagged = found.Untagged || len(page.Untagged) > 0
		page.Keys = slices.DeleteFunc(page.Keys, func(key layout.ParsedKey) bool { return !key.IsMonth })
		records, err := s.Read(ctx, page.Users(), store.Query{Months: store.NoMonths})
		for _, record := range records {
			found.InPlace = found.InPlace || record.Head.Version == 0
		}
		if pages--; err == nil && (found != Foreign{} || pages <= 0) {
			return errFarEnough
		}
		return err
	})
	if errors.Is(err, errFarEnough) {
		err = nil
	}
	return found, err
}

// ReadMonths returns the signed mask of each key that is a month's, and zero for the others.
func (s *Store) ReadMonths(ctx context.Context, keys []layout.ParsedKey) ([]uint32, error) {
	return s.readMonths(ctx, s.keys, keys)
}

func (s *Store) readMonths(ctx context.Context, spelling layout.Keys, keys []layout.ParsedKey) ([]uint32, error) {
	pipeline := s.client.Pipeline()
	replies := make([]*redis.IntSliceCmd, len(keys))
	for i, key := range keys {
		if key.IsMonth {
			replies[i] = pipeline.BitFieldRO(ctx, spelling.Of(key.User).Month(key.Month), layout.MonthType, layout.MonthOffset)
		}
	}
	// A key of another type is not a calendar, and must not stop a scan for good.
	if _, err := pipeline.Exec(ctx); connectionError(err) != nil {
		return nil, unavailable(err)
	}
	masks := make([]uint32, len(keys))
	for i, reply := range replies {
		if reply == nil || IsWrongType(reply.Err()) {
			continue
		}
		if len(reply.Val()) != 1 {
			return nil, unavailable(cmp.Or(reply.Err(), errShortReply))
		}
		masks[i] = layout.SignedMask(keys[i].Month, reply.Val()[0])
	}
	return masks, nil
}

// CopyUntagged sets the bits of untagged month keys in their tagged twins. The originals stay.
func (s *Store) CopyUntagged(ctx context.Context, keys []layout.ParsedKey) error {
	masks, err := s.readMonths(ctx, s.keys.Untagged(), keys)
	if err != nil {
		return err
	}
	writes := s.client.Pipeline()
	for i, key := range keys {
		if ops := layout.Diff(layout.EncodeMonth(0), layout.EncodeMonth(masks[i])); len(ops) > 0 {
			writes.BitField(ctx, s.keys.Of(key.User).Month(key.Month), bitfieldArgs(ops)...)
		}
	}
	_, err = writes.Exec(ctx)
	return unavailable(err)
}

// eraseUntagged removes the originals that CopyUntagged left. They are in many slots, so no script can.
func (s *Store) eraseUntagged(ctx context.Context, user string) error {
	untagged := s.keys.Untagged().Of(user)
	// Untagged, the id "{x}" spells the keys of the user "x".
	if _, anothers := s.keys.Parse(untagged.Head()); !s.keys.Tagged || anothers {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
	defer cancel()
	pipeline := s.client.Pipeline()
	for _, key := range untagged.Months(store.Everything(s.options.Now()).Months) {
		pipeline.Del(ctx, key)
	}
	_, err := pipeline.Exec(ctx)
	return err
}
