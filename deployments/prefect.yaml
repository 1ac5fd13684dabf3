# Every deployment, for a process work pool. From the root of the checkout:
#
#   prefect worker start --pool backnumber --type process    # also creates the pool
#   prefect --no-prompt deploy --all --prefect-file deployments/prefect.yaml
#
# Schedules and the forms' defaults come from the config file: $BACKNUMBER_CONFIG, or else
# backnumber.toml. Without one, schedules are off. Workers need the checkout under the same path;
# from_git.py deploys this file with a git_clone step instead.
name: backnumber

build:
  - deployments.plan.read_plan:
      id: plan

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ plan.checkout }}"

definitions:
  shared: &shared
    work_pool: {name: backnumber}
    # Other types send the server the URL of the checkout's remote, which may hold credentials.
    version_type: "prefect:simple"
  scheduled: &scheduled
    <<: *shared
    tags: [scheduled]
    # Late runs queue, and all but the newest skip themselves. CANCEL_NEW would keep the oldest.
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}

deployments:
  - name: daily-align
    entrypoint: flows.scheduled.daily_align
    <<: *scheduled
    schedules:
      - slug: config
        cron: "{{ plan.align.cron }}"
        timezone: "{{ plan.time_zone }}"
        active: "{{ plan.align.active }}"

  - name: periodic-layout
    entrypoint: flows.scheduled.periodic_layout
    <<: *scheduled
    schedules:
      - slug: config
        cron: "{{ plan.layout.cron }}"
        timezone: "{{ plan.time_zone }}"
        active: "{{ plan.layout.active }}"

  - name: overview-batch
    entrypoint: flows.scheduled.overview_batch
    <<: *scheduled
    schedules:
      - slug: config
        cron: "{{ plan.overview.cron }}"
        timezone: "{{ plan.time_zone }}"
        active: "{{ plan.overview.active }}"

  - name: archive
    entrypoint: flows.archive.archive
    <<: *shared

  - name: backfill
    entrypoint: flows.backfill.backfill
    <<: *shared

  - name: housekeeping
    entrypoint: flows.housekeeping.housekeeping
    <<: *shared

  - name: layout
    entrypoint: flows.layout.layout
    <<: *shared
    parameters: {settings: "{{ plan.forms.layout }}"}

  - name: align
    entrypoint: flows.align.align
    <<: *shared
    parameters: {settings: "{{ plan.forms.align }}"}

  - name: overview-train
    entrypoint: flows.overview.overview_train
    <<: *shared
    parameters: {settings: "{{ plan.forms.train }}"}

  - name: overview-write
    entrypoint: flows.overview.overview_write
    <<: *shared
    parameters: {settings: "{{ plan.forms.write }}"}
