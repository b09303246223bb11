import { edit, grep, read, type Lead } from '../agent-script'

export const csvExport: Lead = {
  session: { name: 'Add CSV export' },
  task: 'Purchasing wants to open the stock report in a spreadsheet. Add CSV as a format.',
  steps: [
    {
      text: 'I’ll look at how the report is built.',
      calls: [grep('stockReport', 'src'), read('src/report.js')],
    },
    {
      thinking: 'Product names can hold commas, quotes and line breaks, so a plain join would shift columns.',
      text: 'The rows are already there. CSV needs only a header, and quotes around awkward values.',
      calls: [
        edit(
          'src/report.js',
          "  throw new Error('Unknown format: ' + format)\n}",
          String.raw`  if (format === 'csv') return [COLUMNS, ...rows].map(csvLine).join('')
  throw new Error('Unknown format: ' + format)
}

function csvLine(values) {
  return values.map(csvField).join(',') + '\r\n'
}

function csvField(value) {
  const text = String(value ?? '')
  return /[",\r\n]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text
}`,
        ),
      ],
    },
  ],
  success: "`stockReport(items, 'csv')` now returns CSV with a header row.",
  details:
    'A value with a comma, a quote or a line break is quoted. The project has no tests, and I have not run the new code.',
  failure:
    'The edit was not made, so there is no CSV export yet. Send me a message and I will propose it again.',
}
