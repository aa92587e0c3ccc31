package pages

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// asset is one static response, compressed once at start.
type asset struct {
	contentType       string
	header            http.Header
	plain, compressed representation
}

type representation struct {
	body []byte
	etag string
}

func newAsset(contentType string, body []byte, header http.Header) *asset {
	var compressed bytes.Buffer
	zipper := gzip.NewWriter(&compressed)
	_, _ = zipper.Write(body) // a bytes.Buffer cannot fail
	_ = zipper.Close()
	return &asset{
		contentType: contentType,
		header:      header,
		plain:       newRepresentation(body),
		compressed:  newRepresentation(compressed.Bytes()),
	}
}

func newRepresentation(body []byte) representation {
	sum := sha256.Sum256(body)
	return representation{body: body, etag: fmt.Sprintf(`"%x"`, sum[:12])}
}

func (a *asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	maps.Copy(header, a.header.Clone())
	header.Set("Content-Type", a.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	// The URLs carry no version, so a browser must ask each time to see an upgrade.
	header.Set("Cache-Control", "no-cache")
	header.Add("Vary", "Accept-Encoding")

	chosen := a.plain
	if acceptsGzip(r.Header.Get("Accept-Encoding")) {
		chosen = a.compressed
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", chosen.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(chosen.body))
}

func acceptsGzip(acceptEncoding string) bool {
	for offer := range strings.SplitSeq(acceptEncoding, ",") {
		coding, parameter, _ := strings.Cut(offer, ";")
		if !strings.EqualFold(strings.TrimSpace(coding), "gzip") {
			continue
		}
		weight, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(parameter), "q="), 64)
		return err != nil || weight > 0
	}
	return false
}
