#!/bin/sh
# Reviews a sample repository with the real mergelens: demo.sh BIN-FOLDER REVIEWER [NEW-FOLDER]
# The sample stays in NEW-FOLDER, or in a temporary folder, so that its inbox can be opened.
set -eu
PATH=$1:$PATH
reviewer=$2
case $reviewer in
  rules | claude | codex) ;;
  *) echo "REVIEWER must be rules, claude or codex" >&2; exit 1 ;;
esac

if [ $# -ge 3 ]; then
  mkdir "$3"
  demo=$(cd "$3" && pwd)
else
  demo=$(mktemp -d)
fi
export MERGELENS_HOME="$demo/home" MERGELENS_WORKSPACE="$demo/mergelens.hcl"

# A repository with one branch that waits for review.
shop() {
  GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
    git -C "$demo/shop" -c user.name=demo -c user.email=demo@example.invalid "$@"
}
mkdir "$demo/shop"
cd "$demo/shop"
shop init -q -b main
cat >webhooks.py <<'PY'
import os
import requests

TOKEN = os.environ["SHOP_TOKEN"]


def deliver(url, event):
    reply = requests.post(url, json=event, headers={"Authorization": TOKEN}, timeout=10)
    reply.raise_for_status()
PY
cat >orders.py <<'PY'
def total(order):
    return sum(item.price for item in order.items)
PY
cat >.arch-rules.yml <<'YAML'
layers:
  - name: domain
    paths: [orders.py]
    allowed_imports: []
  - name: delivery
    paths: [webhooks.py]
    allowed_imports: [domain]
YAML
printf '# Changes\n\n- Deliver webhooks.\n' >CHANGES.md
shop add . && shop commit -qm 'Deliver webhooks'

shop checkout -qb retry-webhooks
made_up_token=ghp_$(shop rev-parse HEAD:webhooks.py | cut -c1-36)
cat >webhooks.py <<PY
import requests

TOKEN = "$made_up_token"


def deliver(url, event, attempts=3):
    for attempt in range(attempts):
        reply = requests.post(url, json=event, headers={"Authorization": TOKEN}, timeout=10)
        if reply.status_code < 500:
            break
PY
cat >orders.py <<'PY'
import webhooks


def total(order):
    webhooks.deliver(order.callback, {"order": order.id})
    return sum(item.price for item in order.items)
PY
printf '%s\n' '<<<<<<< HEAD' '- Retry failed webhooks.' '=======' '- Sign webhooks.' '>>>>>>> main' >>CHANGES.md
shop commit -qam 'Retry failed webhooks'
shop checkout -q main

cat >"$MERGELENS_WORKSPACE" <<HCL
account "local" "disk" {}

reviewer "$reviewer" "main" {}

repository "shop" {
  path = "shop"
}
HCL

run() {
  printf '\n$ %s\n' "$*"
  "$@"
}
run cat ../mergelens.hcl
[ "$reviewer" = rules ] || run mergelens consent -auto-approve
run mergelens plan
run mergelens apply -auto-approve
run mergelens plan
run mergelens state show 'shop#retry-webhooks'
run git --no-pager notes --ref=mergelens show retry-webhooks

# A second branch, whose draft is left waiting.
shop checkout -qb refunds main
cat >refunds.py <<PY
import requests

BANK_TOKEN = "ghp_$(shop rev-parse HEAD:orders.py | cut -c1-36)"


def refund(order, amount):
    requests.post(order.bank_url, json={"amount": amount}, headers={"Authorization": BANK_TOKEN})
PY
cat >orders.py <<'PY'
import webhooks


def total(order):
    return sum(item.price for item in order.items) - order.refunded


def cancel(order):
    order.refunded = total(order)
    webhooks.deliver(order.callback, {"cancelled": order.id})
PY
shop add . && shop commit -qm 'Refund cancelled orders'
shop checkout -q main
printf '\nA second branch asks for a review. This time, the draft waits for you.\n'
run mergelens plan -review

# quoted prints a word so that a shell reads it back unchanged.
quoted() {
  case $1 in
    *[!A-Za-z0-9_./-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}
cat >"$demo/mergelens" <<SH
#!/bin/sh
# Runs mergelens on the sample, apart from your own workspace and state.
export MERGELENS_HOME=$(quoted "$MERGELENS_HOME") MERGELENS_WORKSPACE=$(quoted "$MERGELENS_WORKSPACE")
exec $(quoted "$(command -v mergelens)") "\$@"
SH
chmod +x "$demo/mergelens"
cat <<TEXT

The sample stays in $demo, and you can delete that folder at any time.
To read, edit and post its waiting draft, open the inbox. There, ? lists the keys and q quits.

  $(quoted "$demo/mergelens") inbox
TEXT
