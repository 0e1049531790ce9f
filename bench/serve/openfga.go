package main

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"time"

	fga "github.com/openfga/api/proto/openfga/v1"
	"github.com/openfga/language/pkg/go/transformer"
	"github.com/openfga/openfga/pkg/logger"
	"github.com/openfga/openfga/pkg/server"
	"github.com/openfga/openfga/pkg/storage/migrate"
	"github.com/openfga/openfga/pkg/storage/sqlcommon"
	"github.com/openfga/openfga/pkg/storage/sqlite"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/conformance/drive"
)

//go:embed drive.fga
var fgaModel string

// openFGA uses SQLite, since OpenFGA's store in memory scans every tuple at each read.
func openFGA(w timing.Workshop, world *drive.World) (checker, error) {
	ctx, path := context.Background(), "file:"+w.Path("fga.db")
	if err := migrate.RunMigrations(migrate.MigrationConfig{Engine: "sqlite", URI: path, Timeout: time.Minute, PingTimeout: time.Minute, Logger: logger.NewNoopLogger()}); err != nil {
		return nil, err
	}
	tuples, err := sqlite.New(path, sqlcommon.NewConfig(sqlcommon.WithMaxIdleConns(32)))
	if err != nil {
		return nil, err
	}
	s, err := server.NewServerWithOpts(server.WithDatastore(tuples))
	if err != nil {
		return nil, err
	}
	store, err := s.CreateStore(ctx, &fga.CreateStoreRequest{Name: "drive"})
	if err != nil {
		return nil, err
	}
	types := transformer.MustTransformDSLToProto(fgaModel)
	model, err := s.WriteAuthorizationModel(ctx, &fga.WriteAuthorizationModelRequest{StoreId: store.Id, SchemaVersion: types.SchemaVersion, TypeDefinitions: types.TypeDefinitions})
	if err != nil {
		return nil, err
	}
	return func(r drive.Request) (bool, error) {
		answer, err := s.Check(ctx, &fga.CheckRequest{
			StoreId: store.Id, AuthorizationModelId: model.AuthorizationModelId,
			TupleKey:         &fga.CheckRequestTupleKey{User: "user:" + r.User, Relation: r.Action, Object: "item:" + r.Document},
			ContextualTuples: &fga.ContextualTupleKeys{TupleKeys: []*fga.TupleKey{{User: "drive:all", Relation: "drive", Object: "item:" + r.Document}}},
		})
		return answer.GetAllowed(), err
	}, insertTuples(path, store.Id, world)
}

// insertTuples writes to OpenFGA's table at once, since its API takes a hundred tuples at a time.
func insertTuples(path, store string, world *drive.World) error {
	db, err := sql.Open("sqlite", path+"?_pragma=cache_size(-1000000)&_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO tuple (store, ulid, object_type, object_id, relation, user_object_type, user_object_id, user_relation, user_type, inserted_at)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, iif(?8 = '', 'user', 'userset'), datetime('subsec'))`)
	if err != nil {
		return err
	}
	for i, f := range world.Facts {
		tuple := map[string][]any{
			"member": {"group", f.B, "member", "user", f.A, ""}, "subgroup": {"group", f.B, "member", "group", f.A, "member"},
			"owner": {"item", f.B, "owner", "user", f.A, ""}, "viewer": {"item", f.B, "viewer", "group", f.A, "member"},
			"parent": {"item", f.A, "parent", "item", f.B, ""}, "blocked": {"drive", "all", "blocked", "user", f.A, ""},
		}[f.Relation]
		if _, err := insert.Exec(append([]any{store, fmt.Sprintf("%026d", i)}, tuple...)...); err != nil {
			return err
		}
	}
	_, err = tx.Exec("ANALYZE")
	return errors.Join(err, tx.Commit())
}
