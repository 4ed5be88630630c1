# Each team labelled its namespace in its own way, and one did not.
apiVersion: v1
kind: Namespace
metadata:
  name: checkout
  labels: {team: payments, env: prod}
---
apiVersion: v1
kind: Namespace
metadata:
  name: ledger
  labels: {Team: Payments, environment: production}
---
apiVersion: v1
kind: Namespace
metadata:
  name: search
  labels: {acme.io/team: search, env: prod}
---
apiVersion: v1
kind: Namespace
metadata:
  name: search-preview
  labels: {heirloom.dev/parent: search, env: dev}
---
apiVersion: v1
kind: Namespace
metadata:
  name: warehouse
  labels: {TEAM: data_eng, env: production}
---
apiVersion: v1
kind: Namespace
metadata:
  name: pipelines
  labels: {team: data-eng, env: prod}
---
apiVersion: v1
kind: Namespace
metadata:
  name: legacy
  labels: {owner: jdoe}
