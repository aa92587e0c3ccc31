export class StreakCalendar extends HTMLElement {}
