# The images are placeholders: nothing here has to run.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: checkout
  labels: {app: cart}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec: {containers: [{name: cart, image: registry.example.com/cart}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recommender
  namespace: checkout
  labels: {app: recommender, Team: Search}
spec:
  selector: {matchLabels: {app: recommender}}
  template:
    metadata: {labels: {app: recommender}}
    spec: {containers: [{name: recommender, image: registry.example.com/recommender}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: books
  namespace: ledger
  labels: {app: books}
spec:
  selector: {matchLabels: {app: books}}
  template:
    metadata: {labels: {app: books}}
    spec: {containers: [{name: books, image: registry.example.com/books}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: query
  namespace: search
  labels: {app: query}
spec:
  selector: {matchLabels: {app: query}}
  template:
    metadata: {labels: {app: query}}
    spec: {containers: [{name: query, image: registry.example.com/query}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: query
  namespace: search-preview
  labels: {app: query}
spec:
  selector: {matchLabels: {app: query}}
  template:
    metadata: {labels: {app: query}}
    spec: {containers: [{name: query, image: registry.example.com/query}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: loader
  namespace: warehouse
  labels: {app: loader}
spec:
  selector: {matchLabels: {app: loader}}
  template:
    metadata: {labels: {app: loader}}
    spec: {containers: [{name: loader, image: registry.example.com/loader}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scheduler
  namespace: pipelines
  labels: {app: scheduler}
spec:
  selector: {matchLabels: {app: scheduler}}
  template:
    metadata: {labels: {app: scheduler}}
    spec: {containers: [{name: scheduler, image: registry.example.com/scheduler}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: intranet
  namespace: legacy
  labels: {app: intranet}
spec:
  selector: {matchLabels: {app: intranet}}
  template:
    metadata: {labels: {app: intranet}}
    spec: {containers: [{name: intranet, image: registry.example.com/intranet}]}
---
# Helm keeps a record like this of each release.
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.cart.v1
  namespace: checkout
  labels: {owner: helm, name: cart, status: deployed, version: "1"}
type: helm.sh/release.v1
