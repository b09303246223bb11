import { FileText, Paperclip, X } from 'lucide-react'
import { useRef, useState, type DragEvent, type ReactNode } from 'react'
import { MAX_ATTACHED_MEGABYTES, MAX_ATTACHMENTS, MAX_TEXT_KILOBYTES } from '#shared/attachments'
import { ToolbarButton } from '../../../ui/Button'
import { ErrorText } from '../../../ui/Field'
import { language, t } from '../../../ui/language'
import type { Attachments } from './use-attachments'

const LIMITS = t(
  'Images, or text files of up to {{kilobytes}} kB. At most {{count}} files and {{megabytes}} MB.',
  {
    kilobytes: MAX_TEXT_KILOBYTES,
    count: MAX_ATTACHMENTS,
    megabytes: MAX_ATTACHED_MEGABYTES,
  },
)

const kilobytes = new Intl.NumberFormat(language, { style: 'unit', unit: 'kilobyte' })

interface Props {
  attachments: Attachments
}

/** Takes the files that are dropped on its content, or pasted into it. */
export function DropZone({ attachments, children }: Props & { children: ReactNode }): ReactNode {
  const [isOver, setIsOver] = useState(false)
  const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer.types.includes('Files')
  return (
    <div
      className="drop-zone"
      onPaste={(event) => {
        const { files, types } = event.clipboardData
        // Cells or paragraphs from an office program come with a picture of themselves.
        if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return
        event.preventDefault()
        attachments.add([...files])
      }}
      onDragOver={(event) => {
        if (!hasFiles(event)) return
        event.preventDefault()
        setIsOver(true)
      }}
      onDragLeave={({ currentTarget, relatedTarget }) => {
        if (!(relatedTarget instanceof Node && currentTarget.contains(relatedTarget))) setIsOver(false)
      }}
      onDrop={(event) => {
        if (!hasFiles(event)) return
        event.preventDefault()
        setIsOver(false)
        attachments.add([...event.dataTransfer.files])
      }}
    >
      {children}
      {isOver && (
        <p className="drop-hint">
          <strong>{t('Drop to attach')}</strong>
          <span className="caption">{LIMITS}</span>
        </p>
      )}
    </div>
  )
}

export function AttachButton({ attachments }: Props): ReactNode {
  const pickerRef = useRef<HTMLInputElement>(null)
  return (
    <>
      <ToolbarButton
        icon={Paperclip}
        label={t('Attach files')}
        title={`${t('Attach files')}\n${LIMITS}`}
        onClick={() => pickerRef.current?.click()}
      />
      <input
        ref={pickerRef}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attachments.add([...(target.files ?? [])])
          // Otherwise choosing the same file again would fire no change event.
          target.value = ''
        }}
      />
    </>
  )
}

export function AttachmentList({ attachments: { files, refusals, remove } }: Props): ReactNode {
  if (files.length === 0 && refusals.length === 0) return null
  return (
    <div className="attachments stack">
      {files.length > 0 && (
        <ul aria-label={t('Attachments')}>
          {files.map(({ id, attachment: { name }, bytes, preview }) => (
            <li key={id} className="row">
              {preview ? <img src={preview} alt="" /> : <FileText size={16} className="muted" />}
              <span className="truncate" title={name}>
                {name}
              </span>
              <span className="muted numeric">{kilobytes.format(Math.ceil(bytes / 1000))}</span>
              <ToolbarButton icon={X} label={t('Remove {{name}}', { name })} onClick={() => remove(id)} />
            </li>
          ))}
        </ul>
      )}
      {refusals.map((refusal) => (
        <ErrorText key={refusal}>{refusal}</ErrorText>
      ))}
    </div>
  )
}
