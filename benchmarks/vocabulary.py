"""The words that generated names are made of. In each list the commonest come first."""


def _words(text: str) -> list[str]:
    return text.split()


DOMAINS = _words("""
    sales finance marketing product support logistics billing growth risk people procurement security
    payments retail wholesale treasury legal research manufacturing partnerships compliance analytics
""")
ENTITIES = _words("""
    customer order user account product payment invoice event session item store campaign ticket refund
    shipment subscription employee supplier contract lead transaction device visit cart coupon review
    warehouse carrier route driver vehicle parcel claim policy loan deposit card merchant terminal ledger
    journal budget asset vendor purchase receipt quote opportunity contact partner channel brand category
    price discount promotion voucher wallet payout dispute chargeback transfer currency tax fee plan trial
    license seat tenant workspace project task sprint incident alert outage deployment release feature
    experiment variant cohort segment audience impression click conversion keyword advert banner email
    message notification survey response rating comment article video playlist stream download search
    booking reservation flight hotel room guest passenger trip fare station depot container pallet batch
    material component machine sensor meter reading inspection defect repair warranty return delivery
    pickup courier address country region territory branch office department team manager candidate
    interview offer salary bonus payroll timesheet shift absence training course certificate patient
    clinic appointment prescription provider member household donor grant pledge auction bid listing
    seller buyer portfolio position trade security dividend bond mortgage collateral borrower lender
    statement mandate reminder agreement renewal upgrade referral reward badge gift bundle catalog recipe
    ingredient menu restaurant kitchen basket checkout login consent permission audit approval exception
""")
QUALIFIERS = _words("""
    daily monthly active weekly new net gross total open closed pending cancelled completed failed paid
    unpaid overdue recurring annual quarterly hourly regional global local internal external online offline
    mobile digital premium basic enterprise consumer primary secondary current historical latest archived
    verified flagged blocked approved rejected expired scheduled delayed returned damaged missing duplicate
    merged enriched cleaned adjusted estimated actual planned projected rolling cumulative average median
    inbound outbound domestic foreign organic sponsored direct indirect seasonal temporary permanent manual
    automatic anonymous registered eligible dormant churned retained acquired suspended priority standard
""")
SUBJECTS = _words("""
    summary history details metrics snapshot revenue activity status totals counts costs margins forecast
    balance volume usage retention churn funnel attribution performance quality scores rankings trends
    changes mapping lookup profile features inventory capacity utilization coverage exposure aging backlog
    pipeline targets variance growth frequency duration latency errors anomalies outliers benchmarks
    allocation reconciliation settlement accruals adjustments commissions incentives preferences hierarchy
    lifecycle timeline calendar schedule breakdown distribution overview scorecard rollup extract staging
    satisfaction engagement adoption loyalty profitability liquidity sentiment compliance velocity yield
""")
ATTRIBUTES = _words("""
    id name type status date amount count code key number description timestamp flag rate score value
    currency quantity price cost total balance category source reason level rank weight size length email
    phone city country zone language version label title owner url reference percent ratio limit duration
""")
TAGS = _words("""
    pii certified gold silver bronze confidential restricted public gdpr sox critical experimental legacy
    incremental nightly realtime audited sampled masked regulated
""")
