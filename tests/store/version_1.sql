-- A workspace of schema version 1, as its release wrote it.
BEGIN TRANSACTION;
CREATE TABLE run_trials (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        position INTEGER NOT NULL,
        stage TEXT NOT NULL,
        trial TEXT NOT NULL REFERENCES trials (key),
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
INSERT INTO "run_trials" VALUES('f0d2f86c',0,'search','76a27862373135c6db11e61b');
INSERT INTO "run_trials" VALUES('f0d2f86c',1,'retrain','29b08672cd94f0f2fc459411');
INSERT INTO "run_trials" VALUES('f0d2f86c',2,'final','701033879241a0dcc3f72522');
CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        document TEXT NOT NULL,  -- a Run, as JSON
        state TEXT GENERATED ALWAYS AS (json_extract(document, '$.state'))
    );
INSERT INTO "runs" VALUES(1,'f0d2f86c','{"id":"f0d2f86c","kind":"search","dataset":"Counting","task":"node","options":{"strategy":"egan","epochs":2,"temperature":1.0,"final_temperature":0.1,"warmup":0.25,"step":0.3,"signal":"train","hidden":2,"learning_rate":0.005,"weight_decay":0.0005,"dropout":0.5,"feature_dropout":0.0,"activation":"elu","patience":50,"repeats":1,"seed":0,"split":0,"metric":"accuracy","class_weights":false,"batch_size":32,"device":"auto","workers":0,"memory":0.0,"preset":"quick","space":"paper","layers":2,"aggregators":["gcn","gin"],"skips":["identity","zero"],"layer_aggregators":["concat","max","lstm"],"readouts":["sum"],"searches":1,"train_epochs":2,"finalists":2,"tune":0,"tune_hidden":64,"proxy":1.0},"data_folder":"data","created":1798909714.5133224,"state":"done","activity":"Done","progress":1,"started":1798909715.1532545,"error":null,"notes":[],"device":"CPU","fingerprint":"e3200ac2d45bbe592cb915d1","profiles":{},"architecture":"gcn,gcn/1/max","hyperparameters":{"hidden":2,"learning_rate":0.005,"weight_decay":0.0005,"dropout":0.5,"feature_dropout":0.0,"activation":"elu"},"parameters":42,"validation":0.45,"test":0.4757929883138564,"search_seconds":0.01950469699841051,"updated":1798909737.3701167,"finished":1798909737.3705113}');
CREATE TABLE steps (
        trial TEXT NOT NULL REFERENCES trials (key) ON DELETE CASCADE,
        epoch INTEGER NOT NULL,
        loss REAL NOT NULL,
        validation REAL NOT NULL,
        validation_loss REAL NOT NULL,
        architecture TEXT,
        alpha BLOB,  -- little-endian float32
        PRIMARY KEY (trial, epoch)
    ) WITHOUT ROWID;
INSERT INTO "steps" VALUES('29b08672cd94f0f2fc459411',1,1.57003855705261230468e+00,1.61666666666666652973e-01,1.55091750621795654296e+00,NULL,NULL);
INSERT INTO "steps" VALUES('29b08672cd94f0f2fc459411',2,1.55821979045867919921e+00,1.61666666666666652973e-01,1.54534673690795898437e+00,NULL,NULL);
INSERT INTO "steps" VALUES('701033879241a0dcc3f72522',1,1.4051113128662109375e+00,3.48333333333333328152e-01,1.39233517646789550781e+00,NULL,NULL);
INSERT INTO "steps" VALUES('701033879241a0dcc3f72522',2,1.40100407600402832031e+00,0.45,1.39001417160034179687e+00,NULL,NULL);
INSERT INTO "steps" VALUES('76a27862373135c6db11e61b',1,1.6138153076171875e+00,1.76666666666666666296e-01,1.57183802127838134765e+00,'gcn,gcn/1/concat',X'0000003F0000003F0000003F0000003F0000003F0000003FABAAAA3EABAAAA3EABAAAA3E0000803F');
INSERT INTO "steps" VALUES('76a27862373135c6db11e61b',2,1.50797760486602783203e+00,1.68333333333333334813e-01,1.49197316169738769531e+00,'gcn,gcn/1/max',X'D6181B3F54CEC93ECD340D3F6696E53E4593033F76D9F83E02A2953E9AFED63E645F933E0000803F');
CREATE TABLE trials (key TEXT PRIMARY KEY, spec TEXT NOT NULL, outcome TEXT);
INSERT INTO "trials" VALUES('76a27862373135c6db11e61b','{"data":{"fingerprint":"e3200ac2d45bbe592cb915d1","split":0,"metric":"accuracy","class_weights":false,"batch_size":null},"hyperparameters":{"hidden":2,"learning_rate":0.005,"weight_decay":0.0005,"dropout":0.5,"feature_dropout":0.0,"activation":"elu"},"seed":0,"device":"cpu","space":{"aggregators":[["gcn","gin"],["gcn","gin"]],"skips":[["identity","zero"]],"layer_aggregators":["concat","max","lstm"],"readouts":["sum"]},"options":{"strategy":"egan","epochs":2,"temperature":1.0,"final_temperature":0.1,"warmup":0.25,"step":0.3,"signal":"train"}}','{"architecture":"gcn,gcn/1/max","validation":0.16833333333333333,"validation_loss":1.4919731616973877,"epoch":2,"parameters":134,"seconds":0.01950469699841051,"test":null,"diverged":false}');
INSERT INTO "trials" VALUES('29b08672cd94f0f2fc459411','{"data":{"fingerprint":"e3200ac2d45bbe592cb915d1","split":0,"metric":"accuracy","class_weights":false,"batch_size":null},"hyperparameters":{"hidden":2,"learning_rate":0.005,"weight_decay":0.0005,"dropout":0.5,"feature_dropout":0.0,"activation":"elu"},"seed":100,"device":"cpu","architecture":{"aggregators":["gcn","gcn"],"skips":[true],"layer_aggregator":"max","readout":"sum"},"epochs":2,"patience":50,"final":false}','{"architecture":"gcn,gcn/1/max","validation":0.16166666666666665,"validation_loss":1.545346736907959,"epoch":2,"parameters":42,"seconds":0.008886249001079705,"test":null,"diverged":false}');
INSERT INTO "trials" VALUES('701033879241a0dcc3f72522','{"data":{"fingerprint":"e3200ac2d45bbe592cb915d1","split":0,"metric":"accuracy","class_weights":false,"batch_size":null},"hyperparameters":{"hidden":2,"learning_rate":0.005,"weight_decay":0.0005,"dropout":0.5,"feature_dropout":0.0,"activation":"elu"},"seed":200,"device":"cpu","architecture":{"aggregators":["gcn","gcn"],"skips":[true],"layer_aggregator":"max","readout":"sum"},"epochs":2,"patience":50,"final":true}','{"architecture":"gcn,gcn/1/max","validation":0.45,"validation_loss":1.3900141716003418,"epoch":2,"parameters":42,"seconds":0.011720069998773397,"test":0.4757929883138564,"diverged":false}');
CREATE INDEX runs_by_state ON runs (state);
COMMIT;
PRAGMA user_version = 1;
