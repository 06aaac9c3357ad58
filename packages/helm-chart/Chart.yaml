apiVersion: v2
name: tower-breakglass
description: The admission policies, roles and reaper that a cluster needs for Tower break-glass
type: application
# It must come from the same release as the portal's backend, which compares the policies with its own.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.30.0-0'
keywords: [backstage, break-glass, debug]
