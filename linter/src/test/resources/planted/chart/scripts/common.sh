#!/bin/sh
first_peer() {
  echo "${PEERS%%,*}"
}
